/** Every rule of a task, as pure functions from its state, an input and the time to the events that follow. */
import { advance } from './advance.js';
import { tendEscalations } from './answers.js';
import { releaseTurn } from './chat-turns.js';
import { decideChat, type ChatInput } from './decide-chat.js';
import { decideCommand, setStops, type Command } from './decide-command.js';
import { acceptPlan, decideReport } from './decide-report.js';
import { Decision } from './decision.js';
import type { TaskCreated, TaskEvent } from './events.js';
import { evolve } from './evolve.js';
import { escalateOverdueLocks, releaseLocks } from './locks.js';
import type { SubtaskSpec } from './plan.js';
import type { Report } from './report.js';
import { inherit } from './rewind.js';
import type { Subtask } from './subtask.js';
import type { Task } from './task.js';
import { tendWaits } from './waits.js';

export interface NewTask extends Omit<TaskCreated, 'type'> {
  /** A plan, or the task and the point that it is forked from. With neither, the planner is asked. */
  readonly start: SubtaskSpec[] | { readonly source: Task; readonly point: Subtask } | undefined;
  readonly stop_before: readonly string[];
  readonly paused: boolean;
}

export interface Decided {
  readonly events: readonly TaskEvent[];
  /** The task once they have happened. */
  readonly task: Task;
  /** How many subtasks they release. `maxStarts` bounds it, and the rest stay pending. */
  readonly starts: number;
}

export function decideCreation(
  { start, stop_before, paused, ...rest }: NewTask,
  nowMs: number,
  maxStarts = Infinity,
): Decided {
  const created: TaskCreated = { type: 'task.created', ...rest };
  const decision = new Decision(evolve(undefined, created, new Date(nowMs).toISOString()), nowMs, maxStarts);
  const isFork = start !== undefined && 'source' in start;
  if (rest.spec.checks.length > 0 && !isFork)
    decision.addSubtask({ id: '_baseline', kind: 'baseline', role: 'validator' });
  if (!start) decision.addSubtask({ id: '_plan', kind: 'plan', role: 'planner' });
  else if ('source' in start) inherit(decision, start.source, start.point);
  else acceptPlan(decision, start);
  setStops(decision, stop_before);
  if (paused) decision.record({ type: 'task.paused' });
  advance(decision);
  return { events: [created, ...decision.events], task: decision.task, starts: decision.starts };
}

export type Input =
  { readonly command: Command } | { readonly chat: ChatInput } | { readonly reports: readonly Report[] };

/** Throws `wrong_state`, `not_found` or `invalid_input` for a command that cannot apply. Reports never throw. */
export function decide(task: Task, input: Input, nowMs: number, maxStarts = Infinity): Decided {
  const decision = new Decision(task, nowMs, maxStarts);
  if ('command' in input) decideCommand(decision, input.command);
  else if ('chat' in input) decideChat(decision, input.chat);
  else for (const report of input.reports) decideReport(decision, report);
  for (const tend of [tendEscalations, releaseLocks, tendWaits, escalateOverdueLocks, releaseTurn])
    tend(decision);
  advance(decision);
  return { events: decision.events, task: decision.task, starts: decision.starts };
}
