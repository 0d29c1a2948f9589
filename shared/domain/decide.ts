/** Every rule of a task, as pure functions from its state, an input and the time to the events that follow. */
import { advance } from './advance.js';
import { decideCommand, type Command } from './decide-command.js';
import { acceptPlan, decideReport } from './decide-report.js';
import { Decision } from './decision.js';
import type { TaskCreated, TaskEvent } from './events.js';
import { evolve } from './evolve.js';
import { addCoreSubtask } from './gate.js';
import type { SubtaskSpec } from './plan.js';
import type { Report } from './report.js';
import type { Task, TaskSpec } from './task.js';
import type { Cap } from './usage.js';

export interface NewTask {
  readonly spec: TaskSpec;
  readonly cap: Cap;
  /** Without one, the planner is asked. */
  readonly plan: SubtaskSpec[] | undefined;
  readonly paused: boolean;
}

export function decideCreation({ spec, cap, plan, paused }: NewTask, nowMs: number): TaskEvent[] {
  const created: TaskCreated = { type: 'task.created', spec, cap };
  const decision = new Decision(evolve(undefined, created, new Date(nowMs).toISOString()), nowMs);
  if (plan) acceptPlan(decision, plan);
  else addCoreSubtask(decision, { id: '_plan', kind: 'plan', role: 'planner' });
  if (paused) decision.record({ type: 'task.paused' });
  advance(decision);
  return [created, ...decision.events];
}

export type Input = { readonly command: Command } | { readonly reports: readonly Report[] };

/** Throws `wrong_state` or `not_found` for a command that cannot apply. Reports never throw. */
export function decide(task: Task, input: Input, nowMs: number): TaskEvent[] {
  const decision = new Decision(task, nowMs);
  if ('command' in input) decideCommand(decision, input.command);
  else for (const report of input.reports) decideReport(decision, report);
  advance(decision);
  return decision.events;
}
