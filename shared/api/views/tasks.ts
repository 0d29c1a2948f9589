import type { Contents } from '../../core/contents.js';
import type { TaskRow } from '../../core/listings.js';
import { publicUsage } from '../../core/public-events.js';
import { savingOf } from '../../domain/caching.js';
import { taskIdOfEscalation, type Escalation } from '../../domain/escalation.js';
import { finalSubtasks } from '../../domain/graph.js';
import { LIMITS } from '../../domain/limits.js';
import { describeRival } from '../../domain/locks.js';
import { excerpt } from '../../domain/stored-text.js';
import { specOf, type Execution, type Subtask } from '../../domain/subtask.js';
import { modelsOf, openEscalations, type Task } from '../../domain/task.js';
import { addUsage, NO_USAGE } from '../../domain/usage.js';
import { secondsToFinish } from '../../learning/history/time-to-finish.js';
import type { Caller } from '../route.js';
import { savedView, subtaskCacheView } from '../schemas/cache.js';
import type { EscalationView } from '../schemas/escalation.js';
import type { SubtaskDetailView, SubtaskView } from '../schemas/subtask.js';
import type { TaskSummaryView, TaskView } from '../schemas/task.js';
import { packageView, publicationViews } from './publications.js';

const MAX_SUMMARY_CHARACTERS = 500;

export function taskSummaryView({
  task_id,
  goal,
  status,
  usage,
  created_at,
  finished_at,
}: TaskRow): TaskSummaryView {
  return { id: task_id, goal, status, usage: publicUsage(usage), created_at, finished_at };
}

export async function taskView(task: Task, caller: Caller): Promise<TaskView> {
  const released = await packageView(task, caller);
  return {
    ...taskSummaryView(task),
    error: task.error,
    budget: task.budget.cap,
    max_parallel: task.max_parallel,
    priority: task.priority,
    stop_before: [...task.stop_before],
    schedule: task.trigger?.schedule ?? null,
    forked_from: task.forked_from && {
      task_id: task.forked_from.task_id,
      subtask_id: task.forked_from.subtask_id,
    },
    workflow: task.workflow ?? null,
    revises: task.earlier?.task_id ?? null,
    seconds_to_finish: secondsToFinish(task, caller.ports.clock.now()),
    models: modelsOf(task),
    cache_saved: savedView(savingOf(task)),
    result: task.status === 'completed' ? await resultView(task, released, caller) : null,
    package: released,
    publications: publicationViews(task),
    subtasks: task.graph.subtasks.map((subtask) => subtaskView(task, subtask)),
    teaches: task.learning?.practice === false,
    ratings: [...task.ratings],
    practice: task.learning?.practice ?? false,
    open_escalations: openEscalations(task).map(escalationView),
  };
}

async function resultView(
  task: Task,
  released: TaskView['package'],
  { tasks }: Caller,
): Promise<TaskView['result']> {
  return {
    ...(await joinOutputs(finalSubtasks(task.graph), tasks.contents.of(task.project))),
    package_url: released?.url ?? null,
    package_sha256: released?.sha256 ?? null,
    assurance: released?.assurance ?? null,
  };
}

const OUTPUTS_READ_AT_ONCE = 32;

async function joinOutputs(
  subtasks: readonly Subtask[],
  contents: Contents,
): Promise<{ output: string; truncated: boolean }> {
  const texts: string[] = [];
  for (let characters = 0; texts.length < subtasks.length && characters <= LIMITS.resultBytes;) {
    const batch = subtasks.slice(texts.length, texts.length + OUTPUTS_READ_AT_ONCE);
    for (const text of await Promise.all(batch.map(({ output }) => contents.getText(output ?? '')))) {
      texts.push(text);
      characters += text.length;
    }
  }
  const output = texts.join('\n\n');
  if (Buffer.byteLength(output) <= LIMITS.resultBytes) return { output, truncated: false };
  // Encoding into a buffer stops before a character that would not fit whole.
  const { read } = new TextEncoder().encodeInto(output, new Uint8Array(LIMITS.resultBytes));
  return { output: output.slice(0, read), truncated: true };
}

function subtaskView(task: Task, subtask: Subtask): SubtaskView {
  const {
    id,
    kind,
    agent,
    status,
    stage,
    depends_on,
    priority,
    retry_count,
    last_error,
    manual,
    created_at,
    finished_at,
  } = subtask;
  const latest = subtask.executions.at(-1);
  const usage = publicUsage(subtask.executions.map(({ usage }) => usage).reduce(addUsage, NO_USAGE));
  return {
    id,
    kind,
    agent,
    model: latest?.model ?? null,
    status,
    stage,
    depends_on,
    priority,
    retry_count,
    last_error,
    waiting_for: subtask.waiting_for ?? describeRival(task, subtask),
    parent: subtask.origin?.parent ?? null,
    group: subtask.member?.group ?? null,
    claims: subtask.claims ?? [],
    routing: subtask.routing ?? null,
    predicted_seconds: subtask.predicted?.seconds ?? null,
    manual,
    execution_id: latest?.id ?? null,
    cache: subtaskCacheView(status === 'completed' ? latest?.cache : undefined),
    tokens: usage.input_tokens + usage.output_tokens,
    cost_usd: usage.unpriced_calls > 0 ? null : usage.cost_usd,
    created_at,
    started_at: latest?.started_at ?? null,
    finished_at,
  };
}

export function executionView({
  agent,
  cache,
  ...execution
}: Execution): SubtaskDetailView['executions'][number] {
  return { ...execution, usage: publicUsage(execution.usage) };
}

function handoffView(
  { graph }: Task,
  { id, origin, handoff }: Subtask,
  output: string,
): SubtaskDetailView['handoff'] {
  const { files = [], file_count = 0, decisions = [], open_questions = [], next_steps = [] } = handoff ?? {};
  const to = origin ? [origin.parent] : [...(graph.dependants.get(id) ?? [])];
  return {
    to,
    summary: excerpt(output, MAX_SUMMARY_CHARACTERS),
    files,
    file_count,
    decisions,
    open_questions,
    next_steps,
  };
}

function plannedView(subtask: Subtask): SubtaskDetailView['planned'] {
  const { kind, role, timeout_seconds, routing, predicted, origin, flow, member, ...planned } =
    specOf(subtask);
  if (kind !== 'work' || flow || member) return null;
  return { ...planned, skill: routing?.skill, timeout_seconds: timeout_seconds ?? undefined };
}

export async function subtaskDetailView(
  task: Task,
  subtask: Subtask,
  contents: Contents,
): Promise<SubtaskDetailView> {
  const output = subtask.output === null ? null : await contents.getText(subtask.output);
  return {
    ...subtaskView(task, subtask),
    instructions: subtask.instructions,
    planned: plannedView(subtask),
    output,
    handoff: output === null ? null : handoffView(task, subtask, output),
    executions: subtask.executions.map(executionView),
  };
}

export function escalationView({ id, request_id, options, history, ...rest }: Escalation): EscalationView {
  const acknowledged = history.some(({ action }) => action === 'acknowledged');
  return {
    id,
    task_id: taskIdOfEscalation(id),
    ...rest,
    options: [...options],
    acknowledged,
    history: [...history],
  };
}
