import { MusterError } from '../errors.js';
import {
  isAbout,
  type BudgetEvent,
  type EscalationEvent,
  type ExecutionEvent,
  type GateEvent,
  type LifecycleEvent,
  type TaskCreated,
  type TaskEvent,
} from './events.js';
import { evolvePlan, evolveSubtask } from './evolve-graph.js';
import { buildGraph, subtaskOf, updateSubtask } from './graph.js';
import { DEFAULTS } from './limits.js';
import type { Budget, Escalation, Task } from './task.js';
import { addUsage, NO_USAGE, spendOf } from './usage.js';

/** Folds one event, recorded at the time `at`, into a task. It decides nothing and changes no argument. */
export function evolve(task: Task | undefined, event: TaskEvent, at: string): Task {
  if (event.type === 'task.created') return newTask(event, at);
  if (!task)
    throw new MusterError('unreadable_data', `A ledger begins with ${event.type}, not task.created.`);

  if (isAbout(event, 'subtask')) return { ...task, graph: evolveSubtask(task.graph, event, at) };
  if (isAbout(event, 'execution')) return { ...task, ...evolveExecution(task, event) };
  if (isAbout(event, 'subtasks', 'work')) return { ...task, graph: evolvePlan(task.graph, event, at) };
  if (isAbout(event, 'budget')) return { ...task, budget: evolveBudget(task, event) };
  if (isAbout(event, 'gate', 'package')) return { ...task, ...evolveGate(task, event) };
  if (isAbout(event, 'escalation')) return { ...task, escalations: evolveEscalations(task, event, at) };
  return { ...task, ...evolveLifecycle(task, event, at) };
}

function newTask({ spec, cap }: TaskCreated, at: string): Task {
  return {
    ...spec,
    status: 'planning',
    life: 1,
    error: null,
    graph: buildGraph([]),
    usage: NO_USAGE,
    budget: { cap, revision: 0, epoch: 0, baseline: spendOf(NO_USAGE), slots: null },
    gate: { validation: null, review: null, last_round: DEFAULTS.gateRounds, guidance: null },
    escalations: [],
    revoked: [],
    released: null,
    created_at: at,
    finished_at: null,
  };
}

function evolveLifecycle(task: Task, event: LifecycleEvent, at: string): Partial<Task> {
  switch (event.type) {
    case 'task.planning':
      return { status: 'planning' };
    case 'task.running':
    case 'task.resumed':
      return { status: 'running' };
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
  }
}

function evolveExecution(task: Task, event: ExecutionEvent): Partial<Task> {
  const { subtask_id, execution_id } = event;
  switch (event.type) {
    case 'execution.charged': {
      const executions = subtaskOf(task.graph, subtask_id).executions.map((execution) =>
        execution.id === execution_id
          ? { ...execution, usage: addUsage(execution.usage, event.usage) }
          : execution,
      );
      return {
        usage: addUsage(task.usage, event.usage),
        graph: updateSubtask(task.graph, subtask_id, { executions }),
      };
    }
    case 'execution.progressed':
      return {};
    case 'execution.revoked':
      return { revoked: [...task.revoked, { subtask_id, execution_id }] };
    case 'execution.closed':
      return { revoked: task.revoked.filter((revoked) => revoked.execution_id !== execution_id) };
  }
}

function evolveBudget({ budget, usage }: Task, event: BudgetEvent): Budget {
  switch (event.type) {
    case 'budget.changed':
      return { ...budget, cap: event.cap, revision: budget.revision + 1, slots: null };
    case 'budget.throttled':
      return { ...budget, slots: event.slots };
    case 'budget.warning':
      return budget;
    case 'budget.recounted':
      return { ...budget, epoch: budget.epoch + 1, baseline: spendOf(usage) };
  }
}

function evolveGate({ gate }: Task, event: GateEvent): Partial<Task> {
  switch (event.type) {
    case 'gate.validated':
      return { gate: { ...gate, validation: event.validation, review: null } };
    case 'gate.reviewed':
      return { gate: { ...gate, review: event.review } };
    case 'gate.extended':
      return { gate: { ...gate, last_round: event.last_round, guidance: event.guidance } };
    case 'package.released':
      return { released: event.package };
  }
}

function evolveEscalations({ escalations }: Task, event: EscalationEvent, at: string): Escalation[] {
  if (event.type === 'escalation.opened') {
    const { type, escalation_id: id, ...asked } = event;
    return [
      ...escalations,
      { id, ...asked, status: 'open', answer: null, created_at: at, finished_at: null },
    ];
  }
  const ending =
    event.type === 'escalation.resolved'
      ? ({ status: 'resolved', answer: event.answer } as const)
      : ({ status: 'closed' } as const);
  return escalations.map((escalation) =>
    escalation.id === event.escalation_id ? { ...escalation, ...ending, finished_at: at } : escalation,
  );
}
