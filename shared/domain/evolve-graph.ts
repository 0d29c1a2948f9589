import { verbOf, type PlanEvent, type SubtaskEvent, type SubtasksEvent } from './events.js';
import {
  appendChild,
  buildGraph,
  findSubtask,
  subtaskOf,
  updateSubtask,
  updateSubtasks,
  type Graph,
} from './graph.js';
import { rewired, withoutMembers } from './groups.js';
import type { SubtaskSpec } from './plan.js';
import { describeWait, type Wait } from './requests.js';
import { newSubtask, openExecution, specOf, type Execution, type Subtask } from './subtask.js';
import type { Task } from './task.js';
import { NO_USAGE } from './usage.js';

export function evolveSubtasks(graph: Graph, event: SubtasksEvent, at: string): Graph {
  switch (event.type) {
    case 'subtasks.added':
      return buildGraph([...graph.subtasks, ...event.subtasks.map((spec) => newSubtask(spec, at))]);
    case 'subtasks.skipped':
    case 'subtasks.cancelled': {
      const status = event.type === 'subtasks.skipped' ? 'skipped' : 'cancelled';
      return updateSubtasks(graph, event.subtask_ids, (subtask) => ({
        ...finish(subtask, at),
        status,
        last_error: event.reason,
      }));
    }
    case 'subtasks.reopened':
      return updateSubtasks(graph, event.subtask_ids, () => ({
        status: 'pending',
        last_error: null,
        finished_at: null,
      }));
    default: {
      const stage = verbOf(event.type);
      const [only, ...others] = event.subtask_ids;
      return only !== undefined && others.length === 0
        ? updateSubtask(graph, only, { stage })
        : updateSubtasks(graph, event.subtask_ids, () => ({ stage }));
    }
  }
}

/** The subtask as if it had never run, but for the record of its executions. */
function afresh(subtask: Subtask, spec: SubtaskSpec = subtask): Subtask {
  const { generation, executions, retry_count, created_at } = subtask;
  return { ...newSubtask(specOf(spec), created_at), stage: 'designed', generation, executions, retry_count };
}

function retire(subtask: Subtask, reason: string): Subtask {
  const last_error =
    subtask.status === 'failed' ? `${reason} It had failed: ${subtask.last_error ?? ''}` : reason;
  return {
    ...afresh(subtask),
    status: 'skipped',
    stage: null,
    retired: true,
    depends_on: [],
    last_error,
    finished_at: subtask.finished_at,
  };
}

export function editGraph(
  graph: Graph,
  { subtasks: specs, removed }: Extract<PlanEvent, { type: 'plan.edited' }>,
  at: string,
): Graph {
  const replacements = new Map(specs.map((spec) => [spec.id, spec]));
  const gone = new Set(removed);
  const staying = graph.subtasks.flatMap((subtask) => {
    if (gone.has(subtask.id))
      return subtask.generation === 0 ? [] : [retire(subtask, 'It was removed from the plan.')];
    const spec = replacements.get(subtask.id);
    return [
      spec ? afresh(subtask, { ...spec, member: subtask.member }) : withoutMembers(graph, subtask, gone),
    ];
  });
  return buildGraph([
    ...staying,
    ...specs.filter(({ id }) => !graph.positions.has(id)).map((spec) => newSubtask(spec, at)),
  ]);
}

export function rewindGraph(
  graph: Graph,
  reset: readonly string[],
  retired: readonly string[],
  why = 'It was rolled back.',
): Graph {
  const gone = new Set(retired);
  const undone = new Set(reset);
  return buildGraph(
    graph.subtasks.map((subtask) => {
      if (gone.has(subtask.id)) return retire(subtask, why);
      return rewired(graph, undone.has(subtask.id) ? afresh(subtask) : subtask, gone);
    }),
  );
}

/** The members come just before their group. One that was rolled back, and is now added again, keeps its executions. */
function expandGroup(graph: Graph, id: string, specs: readonly SubtaskSpec[], at: string): Graph {
  const ids = new Set(specs.map((spec) => spec.id));
  const members = specs.map((spec) => afresh(findSubtask(graph, spec.id) ?? newSubtask(spec, at), spec));
  const group = subtaskOf(graph, id);
  const waiting: Subtask = {
    ...group,
    status: 'pending',
    executions: changeExecution(group, { finished_at: at }),
    depends_on: [...group.depends_on, ...ids],
    last_error: null,
  };
  return buildGraph(
    graph.subtasks.flatMap((each) =>
      each === group ? [...members, waiting] : ids.has(each.id) ? [] : [each],
    ),
  );
}

export function evolveSubtask({ graph, completions }: Task, event: SubtaskEvent, at: string): Partial<Task> {
  if (event.type === 'subtask.delegated') return { graph: appendChild(graph, newSubtask(event.child, at)) };
  if (event.type === 'subtask.expanded')
    return { graph: expandGroup(graph, event.subtask_id, event.subtasks, at) };
  const change = { ...changeOf(subtaskOf(graph, event.subtask_id), event, at), ...holdAfter(event) };
  if (event.type === 'subtask.queued')
    return { graph: updateSubtask(graph, event.subtask_id, change), served_at: at };
  if (event.type !== 'subtask.completed' && event.type !== 'subtask.skipped')
    return { graph: updateSubtask(graph, event.subtask_id, change) };
  const completion = completions + 1;
  return {
    completions: completion,
    graph: updateSubtask(graph, event.subtask_id, { ...change, completion }),
  };
}

function changeOf(
  subtask: Subtask,
  event: Exclude<SubtaskEvent, { type: 'subtask.delegated' | 'subtask.expanded' }>,
  at: string,
): Partial<Subtask> {
  switch (event.type) {
    case 'subtask.queued': {
      const queued = {
        status: 'queued',
        generation: event.generation,
        not_before: null,
        waiting_for: null,
        woken: false,
        queued_at: at,
      } as const;
      if (openExecution(subtask)) return queued;
      const execution = {
        id: event.execution_id,
        agent: subtask.agent,
        model: null,
        usage: NO_USAGE,
        queued_at: at,
      };
      const executions = [...subtask.executions, { ...execution, started_at: null, finished_at: null }];
      return { ...queued, executions, crashes: 0, answer: null, wait: null };
    }
    case 'subtask.started': {
      const started_at = openExecution(subtask)?.started_at ?? at;
      return { status: 'running', executions: changeExecution(subtask, { model: event.model, started_at }) };
    }
    case 'subtask.completed': {
      const { output, workspace, wrote_files, handoff = null } = event;
      const ended = finish(subtask, at, event.cache && { cache: event.cache });
      return { ...ended, status: 'completed', output, workspace, wrote_files, handoff };
    }
    case 'subtask.failed':
      return { ...finish(subtask, at), status: 'failed', last_error: event.error };
    case 'subtask.skipped':
      return { ...finish(subtask, at), status: 'skipped', bypassed: true, last_error: event.reason };
    case 'subtask.retrying':
      return {
        status: 'pending',
        executions: changeExecution(subtask, { finished_at: at }),
        retry_count: subtask.retry_count + 1,
        attempts_left: subtask.attempts_left - 1,
        last_error: event.error,
        not_before: event.not_before,
      };
    case 'subtask.retried':
      return {
        status: 'pending',
        retry_count: subtask.retry_count + 1,
        attempts_left: subtask.max_attempts,
        manual: true,
        hint: event.hint,
        model: event.model,
        dead_lettered: false,
        not_before: null,
        finished_at: null,
      };
    case 'subtask.deferred':
      return { status: 'pending', not_before: event.not_before, waiting_for: event.reason };
    case 'subtask.passed_over':
      return { passed_over: true };
    case 'subtask.recovered':
      return { crashes: subtask.crashes + Number(event.crashed) };
    case 'subtask.dead_lettered':
      return { dead_lettered: true };
    case 'subtask.blocked':
      return { status: 'blocked' };
    case 'subtask.unblocked':
      return { status: 'pending', answer: event.answer ?? subtask.answer };
    case 'subtask.prioritized':
      return { priority: event.priority };
    case 'subtask.waiting':
      return waitingOn(event.wait);
    case 'subtask.wait_changed':
      return subtask.wait
        ? waitingOn({ ...subtask.wait, errands: subtask.wait.errands.with(event.index, event.errand) })
        : {};
    case 'subtask.woken':
      return { woken: true };
    case 'subtask.claimed':
      return { claims: event.patterns, claimed_in: openExecution(subtask)?.id ?? 'inherited' };
    case 'subtask.declined':
      return {
        status: 'pending',
        executions: changeExecution(subtask, { finished_at: at }),
        agent: event.to.name,
        role: event.to.role,
        model: null,
        declined_by: [...subtask.declined_by, event.agent],
        declined_skills: [...(subtask.declined_skills ?? []), subtask.routing?.skill ?? null],
        routing: event.to.routing,
        last_error: `The agent "${event.agent}" declined it: ${event.reason}`,
      };
  }
}

/** A reservation is settled before a dispatch ends in any other way than a wait for the same run. */
function holdAfter(event: SubtaskEvent): Partial<Subtask> {
  if (event.type === 'subtask.waiting')
    return {
      holds_budget: event.wait.errands.some((errand) => errand.state === 'outside' && errand.holds_budget),
    };
  const endings = ['subtask.retrying', 'subtask.deferred', 'subtask.blocked', 'subtask.declined'];
  return endings.includes(event.type) ? { holds_budget: false } : {};
}

function waitingOn(wait: Wait): Partial<Subtask> {
  const waiting_for = describeWait(wait);
  return { wait, waiting_for, status: waiting_for === null ? 'pending' : 'blocked' };
}

function finish(subtask: Subtask, at: string, change?: Partial<Execution>): Partial<Subtask> {
  return {
    executions: changeExecution(subtask, { ...change, finished_at: at }),
    finished_at: at,
    waiting_for: null,
    wait: null,
    holds_budget: false,
  };
}

function changeExecution(subtask: Subtask, change: Partial<Execution>): readonly Execution[] {
  const open = openExecution(subtask);
  return open ? subtask.executions.with(-1, { ...open, ...change }) : subtask.executions;
}
