import { MusterError } from '../errors.js';
import { findTurn } from './chat.js';
import {
  isAbout,
  type BudgetEvent,
  type ExecutionEvent,
  type GateEvent,
  type LifecycleEvent,
  type PlanEvent,
  type TaskCreated,
  type TaskEvent,
} from './events.js';
import { chargeTurn, evolveChat } from './evolve-chat.js';
import { evolveEscalations } from './evolve-escalations.js';
import { editGraph, evolveSubtask, evolveSubtasks, rewindGraph } from './evolve-graph.js';
import { evolveLocks, evolveMail, rewindMail } from './evolve-team.js';
import { buildGraph, subtaskOf, updateSubtask } from './graph.js';
import { DEFAULTS } from './limits.js';
import { addSandboxUse } from './sandbox-use.js';
import { isRelease, type Execution } from './subtask.js';
import { withRating } from './rating.js';
import type { Budget, Task } from './task.js';
import { addSpendLine, addUsage, NO_USAGE } from './usage.js';

const NOTHING_DECIDED = { guidance: null, approved: null, override: null };

/** Folds one event, recorded at the time `at`, into a task. It decides nothing and changes no argument. */
export function evolve(task: Task | undefined, event: TaskEvent, at: string): Task {
  if (event.type === 'task.created') return newTask(event, at);
  if (!task)
    throw new MusterError('unreadable_data', `A ledger begins with ${event.type}, not task.created.`);

  if (isAbout(event, 'subtask')) return { ...task, ...evolveSubtask(task, event, at) };
  if (isAbout(event, 'execution')) return { ...task, ...evolveExecution(task, event, at) };
  if (isAbout(event, 'subtasks', 'work')) return { ...task, graph: evolveSubtasks(task.graph, event, at) };
  if (isAbout(event, 'plan')) return { ...task, ...evolvePlan(task, event, at) };
  if (isAbout(event, 'budget')) return { ...task, budget: evolveBudget(task, event) };
  if (isAbout(event, 'gate', 'package')) return { ...task, ...evolveGate(task, event) };
  if (isAbout(event, 'chat')) return { ...task, ...evolveChat(task, event, at) };
  if (isAbout(event, 'message')) return { ...task, mail: evolveMail(task.mail, event, at) };
  if (isAbout(event, 'lock')) return { ...task, ...evolveLocks(task, event, at) };
  if (isAbout(event, 'escalation'))
    return { ...task, escalations: evolveEscalations(task.escalations, event, at) };
  return { ...task, ...evolveLifecycle(task, event, at) };
}

function newTask({ spec, cap, priority }: TaskCreated, at: string): Task {
  return {
    ...spec,
    status: 'planning',
    life: 1,
    error: null,
    priority,
    stop_before: [],
    stepping: [],
    graph: buildGraph([]),
    completions: 0,
    plan: { approved: false, edited_by_person: false, revised_for: [] },
    usage: NO_USAGE,
    spend: [],
    budget: { cap, revision: 0, epoch: 0, baseline: [], throttles: [] },
    baseline: null,
    gate: { ...NOTHING_DECIDED, last_round: DEFAULTS.gateRounds },
    escalations: [],
    chat: [],
    mail: { count: 0, messages: [] },
    locks: [],
    locks_taken: 0,
    revoked: [],
    released: null,
    ratings: [],
    deleted: false,
    created_at: at,
    served_at: at,
    finished_at: null,
  };
}

function evolveLifecycle(task: Task, event: LifecycleEvent, at: string): Partial<Task> {
  switch (event.type) {
    case 'task.planning':
      return { status: 'planning' };
    case 'task.running':
      return { status: 'running' };
    case 'task.resumed':
      return { status: 'running', stepping: [] };
    case 'task.stepped':
      return { stepping: [...task.stepping, event.subtask_id] };
    case 'task.paused':
      return { status: 'paused' };
    case 'task.blocked':
      return { status: 'blocked' };
    case 'task.reopened':
      return { status: 'running', life: task.life + 1, error: null, finished_at: null };
    case 'task.completed':
      return { status: 'completed', finished_at: at };
    case 'task.cancelled':
      return { status: 'cancelled', finished_at: at };
    case 'task.failed':
      return { status: 'failed', error: event.error, finished_at: at };
    case 'task.deleted':
      return { deleted: true };
    case 'task.rated':
      return { ratings: withRating(task.ratings, event, at) };
    case 'task.targets_set':
      return {
        publish: event.targets,
        package: true,
        graph: rewindGraph(task.graph, [], event.retired, 'It was replaced.'),
      };
    case 'task.published': {
      const { subtask_id, to, url } = event;
      const { options = {} } = subtaskOf(task.graph, subtask_id).target ?? {};
      return { published: [...(task.published ?? []), { subtask_id, to, options, url }] };
    }
    case 'task.prioritized':
      return { priority: event.priority };
    case 'task.stops_set':
      return { stop_before: event.subtask_ids };
    case 'task.stop_reached':
      return { stop_before: task.stop_before.filter((id) => id !== event.subtask_id) };
    case 'task.rolled_back': {
      const graph = rewindGraph(task.graph, event.reset, event.retired);
      if (isRelease(subtaskOf(graph, event.subtask_id))) return { graph, stepping: [] };
      const gate = { ...NOTHING_DECIDED, last_round: event.last_round };
      const mail = rewindMail(task.mail, [...event.reset, ...event.retired]);
      return { graph, gate, mail, released: null, stepping: [] };
    }
  }
}

function evolvePlan({ graph, plan }: Task, event: PlanEvent, at: string): Partial<Task> {
  switch (event.type) {
    case 'plan.edited': {
      const change = event.by === 'person' ? { edited_by_person: true } : { approved: false };
      return { graph: editGraph(graph, event, at), plan: { ...plan, ...change } };
    }
    case 'plan.revision_requested':
      return { plan: { ...plan, revised_for: plan.revised_for.concat(event.cause ?? []) } };
    case 'plan.approved':
      return { plan: { ...plan, approved: true } };
  }
}

function evolveExecution(task: Task, event: ExecutionEvent, at: string): Partial<Task> {
  const { subtask_id, execution_id } = event;
  switch (event.type) {
    case 'execution.charged': {
      const { model, usage } = event;
      const turn = findTurn(task, subtask_id);
      if (turn) return chargeTurn(task, turn, model, usage, at);
      const subtask = subtaskOf(task.graph, subtask_id);
      const { agent } = subtask.executions.find(({ id }) => id === execution_id) ?? subtask;
      const executions = subtask.executions.map((execution) =>
        execution.id === execution_id
          ? { ...execution, model, usage: addUsage(execution.usage, usage) }
          : execution,
      );
      return {
        usage: addUsage(task.usage, usage),
        spend: addSpendLine(task.spend, { day: at.slice(0, 10), agent, model, usage }),
        graph: updateSubtask(task.graph, subtask_id, { executions }),
      };
    }
    case 'execution.denied':
      return changeExecution(task, event, () => ({ denials: event.number }));
    case 'execution.used_sandbox':
      return changeExecution(task, event, ({ sandbox }) => ({ sandbox: addSandboxUse(sandbox, event) }));
    case 'execution.progressed':
      return {};
    case 'execution.revoked':
      return { revoked: [...task.revoked, { subtask_id, execution_id }] };
    case 'execution.closed':
      return { revoked: task.revoked.filter((revoked) => revoked.execution_id !== execution_id) };
  }
}

function changeExecution(
  { graph }: Task,
  { subtask_id, execution_id }: ExecutionEvent,
  change: (execution: Execution) => Partial<Execution>,
): Partial<Task> {
  const executions = subtaskOf(graph, subtask_id).executions.map((execution) =>
    execution.id === execution_id ? { ...execution, ...change(execution) } : execution,
  );
  return { graph: updateSubtask(graph, subtask_id, { executions }) };
}

function evolveBudget({ budget, spend }: Task, event: BudgetEvent): Budget {
  switch (event.type) {
    case 'budget.changed':
      return { ...budget, cap: event.cap, revision: budget.revision + 1, throttles: [] };
    case 'budget.throttled': {
      const { agent, slots } = event;
      return {
        ...budget,
        throttles: [...budget.throttles.filter((other) => other.agent !== agent), { agent, slots }],
      };
    }
    case 'budget.warning':
      return budget;
    case 'budget.recounted':
      return { ...budget, epoch: budget.epoch + 1, baseline: spend };
  }
}

function evolveGate({ gate, graph }: Task, event: GateEvent): Partial<Task> {
  switch (event.type) {
    case 'gate.baselined':
      return { baseline: event.baseline };
    case 'gate.validated':
      return { graph: updateSubtask(graph, event.subtask_id, { validation: event.validation }) };
    case 'gate.reviewed':
      return { graph: updateSubtask(graph, event.subtask_id, { review: event.review }) };
    case 'gate.extended':
      return { gate: { ...gate, last_round: event.last_round, guidance: event.guidance } };
    case 'gate.approved':
      return { gate: { ...gate, approved: event.files_sha256 } };
    case 'gate.overridden':
      return { gate: { ...gate, override: event.override } };
    case 'package.released':
      return { released: event.package };
  }
}
