/** Turns a finished task into a run. */
import { openingStep, subtaskOf } from '../../domain/graph.js';
import { familyOf, membersOf } from '../../domain/groups.js';
import { excerpt } from '../../domain/stored-text.js';
import { isGateStep, isPlanned, type Subtask } from '../../domain/subtask.js';
import type { Task } from '../../domain/task.js';
import { attemptsOf, effortOf, type Attempt, type Journals } from './attempts.js';
import type { Work } from './predictor.js';
import { MAX_GOAL_CHARACTERS, seriesOf, wordingOf, distinctWordsOf, type Run, type Trial } from './run.js';
import { verdictsOf, type Verdict } from './verdicts.js';

const MAX_SUBTASKS = 300;
const MAX_DEPENDENCIES_COMPARED = 8;
const MAX_CHARACTERS_COMPARED = 20_000;
/** An output with fewer words of its own, such as "Done", is too slight to leave a trace. */
const LEAST_TELLING_WORDS = 5;
const LEAST_SHARE_ECHOED = 0.1;

/** What must be read beside the ledger. */
export interface Sources {
  readonly journals: Journals;
  /** By subtask, for those whose outputs are compared. */
  readonly outputs: ReadonlyMap<string, string>;
}

const workflowOf = ({ workflow }: Task): string | null => workflow?.name ?? null;
const stepOf = ({ id, member }: Subtask): string => member?.step ?? id;

/** How history knows a task's plan, and each subtask of it. */
export function seriesOfTask(task: Task): { series: string; workOf: (subtask: Subtask) => Work } {
  const series = seriesOf(
    workflowOf(task),
    task.graph.subtasks.filter(isPlanned).map(({ id }) => id),
  );
  const workOf = (subtask: Subtask): Work => ({
    series,
    step: stepOf(subtask),
    agent: subtask.agent,
    model: subtask.executions.at(-1)?.model ?? null,
    wording: wordingOf(subtask.instructions),
  });
  return { series, workOf };
}

/** The subtasks that can teach something: planned or delegated work that ran. */
export function observedIn({ graph }: Task): Subtask[] {
  return graph.subtasks
    .filter(({ kind, executions }) => (kind === 'work' || kind === 'delegate') && executions.length > 0)
    .slice(0, MAX_SUBTASKS);
}

/** The dependencies that hand on nothing but their output, and that no workflow's rule or quote reads. */
export function comparedWith({ graph }: Task, { depends_on, output, flow }: Subtask): Subtask[] {
  if (output === null || depends_on.length > MAX_DEPENDENCIES_COMPARED) return [];
  return depends_on
    .map((id) => subtaskOf(graph, id))
    .filter((other) => other.kind === 'work' && !other.wrote_files && !flow?.reads.includes(other.id));
}

/** A subtask that wrote files may have used its input there, so only one that merely replied is judged. */
function unusedBy(task: Task, subtask: Subtask, { outputs }: Sources): string[] {
  const others = subtask.wrote_files ? [] : comparedWith(task, subtask);
  if (others.length === 0) return [];
  const wordsIn = (text = ''): string[] => distinctWordsOf(text.slice(0, MAX_CHARACTERS_COMPARED));
  const given = new Set([...wordsIn(task.goal), ...wordsIn(subtask.instructions)]);
  const said = new Set(wordsIn(outputs.get(subtask.id)).filter((word) => !given.has(word)));
  const leftNoTrace = ({ id }: Subtask): boolean => {
    const telling = wordsIn(outputs.get(id)).filter((word) => !given.has(word));
    const fewest = Math.min(telling.length, said.size);
    return (
      fewest >= LEAST_TELLING_WORDS &&
      telling.filter((word) => said.has(word)).length < fewest * LEAST_SHARE_ECHOED
    );
  };
  return others.filter(leftNoTrace).map(({ id }) => id);
}

function askedBy({ mail, graph }: Task, { id }: Subtask): string[] {
  const written = mail.messages.filter(({ from, asks }) => from === id && asks).map(({ to }) => to);
  const recalled = graph.subtasks.flatMap(({ origin }) =>
    origin?.parent === id ? (origin.speaks_for ?? []) : [],
  );
  return [...new Set([...written, ...recalled])];
}

/** Undefined if these attempts, all by one agent, say nothing about it. */
function verdictOn(
  subtask: Subtask,
  attempts: readonly Attempt[],
  judge: (subtask: Subtask) => Verdict,
): Verdict | undefined {
  const has = (ending: Attempt['ending']): boolean => attempts.some((attempt) => attempt.ending === ending);
  if (has('delivered'))
    return subtask.manual && has('failed')
      ? { outcome: 'failed', why: 'A person had to retry it.' }
      : judge(subtask);
  if (has('declined')) return { outcome: 'failed', why: 'It declined the subtask.' };
  return attempts.at(-1)?.ending === 'failed' && subtask.status !== 'cancelled'
    ? { outcome: 'failed', why: 'It failed, and delivered nothing.' }
    : undefined;
}

function trialsOf(
  task: Task,
  subtask: Subtask,
  sources: Sources,
  judge: (subtask: Subtask) => Verdict,
): Trial[] {
  const all = attemptsOf(subtask, sources.journals);
  const beganMs = ({ execution }: Attempt): number => Date.parse(execution.queued_at);
  return [...new Set(all.map(({ execution }) => execution.agent))].flatMap((agent) => {
    const attempts = all.filter(({ execution }) => execution.agent === agent);
    const verdict = verdictOn(subtask, attempts, judge);
    if (!verdict) return [];
    const delivery = attempts.find(({ ending }) => ending === 'delivered');
    const setbacks = attempts.filter(({ ending }) => ending === 'failed');
    return {
      id: subtask.id,
      step: stepOf(subtask),
      is_child: subtask.kind !== 'work',
      agent,
      skill:
        agent === subtask.agent
          ? (subtask.routing?.skill ?? null)
          : (subtask.declined_skills?.[subtask.declined_by.indexOf(agent)] ?? null),
      model: attempts.at(-1)?.execution.model ?? null,
      wording: wordingOf(subtask.instructions),
      ...verdict,
      effort: delivery ? effortOf([...setbacks, delivery]) : null,
      depends_on: subtask.depends_on.slice(0, MAX_SUBTASKS),
      delivered: delivery
        ? { from_ms: beganMs(delivery), to_ms: Date.parse(subtask.finished_at ?? '') }
        : null,
      setbacks_ms: setbacks.map(beganMs),
      asked: askedBy(task, subtask),
      files: delivery ? (subtask.handoff?.files ?? []) : [],
      unused: delivery ? unusedBy(task, subtask, sources) : [],
    };
  });
}

/**
 * A model's plan may repeat what a tool or a page told it, so it counts as a person's only once one has approved it.
 * The goal of a revision or of a scheduled task may quote outputs, and a fork does not say where its goal came from.
 */
function vouchedFor({ graph, plan, earlier, trigger, read, forked_from, chat }: Task): Run['vouched'] {
  const isModels =
    openingStep(graph, 'plan') !== undefined || graph.subtasks.some(({ kind }) => kind === 'replan');
  const isTyped = !earlier && !trigger && !read && !forked_from;
  // A group that reads outputs may write them into its members' instructions, after any approval.
  const hasModelText = graph.subtasks.some(
    (each) => each.flow?.reads.length && membersOf(graph, each).length > 0,
  );
  return {
    goal: isTyped,
    plan: chat.length === 0 && !hasModelText && (plan.approved || (isTyped && !isModels)),
  };
}

/** A group that had a cache hit or a person's answer among its members says little about the next. */
function groupsIn({ graph }: Task): Run['groups'] {
  const isTypical = ({ executions, flow, manual }: Subtask): boolean =>
    !flow?.is_approval && !manual && executions.at(-1)?.cache?.status !== 'hit';
  return graph.subtasks
    .filter((subtask) => subtask.status === 'completed' && membersOf(graph, subtask).length > 0)
    .slice(0, MAX_SUBTASKS)
    .flatMap((group) => {
      const ms = Date.parse(group.finished_at ?? '') - Date.parse(group.executions[0]?.queued_at ?? '');
      return ms >= 0 && familyOf(graph, group).every(isTypical)
        ? [{ step: stepOf(group), seconds: ms / 1_000 }]
        : [];
    });
}

/** Undefined for a task that is unfinished, or that holds no evidence. */
export function observe(task: Task, sources: Sources): Run | undefined {
  const { task_id, status, finished_at, graph } = task;
  if (finished_at === null || (status !== 'completed' && status !== 'failed' && status !== 'cancelled'))
    return undefined;
  const judge = verdictsOf(task);
  const trials = observedIn(task).flatMap((subtask) => trialsOf(task, subtask, sources, judge));
  if (trials.every(({ outcome }) => outcome === 'ignored')) return undefined;

  const ids = graph.subtasks.filter(isPlanned).map(({ id }) => id);
  const tried = new Set(trials.filter(({ is_child }) => !is_child).map(({ id }) => id));
  const gate = graph.subtasks.filter(isGateStep).flatMap((step) => attemptsOf(step, sources.journals));
  return {
    task_id,
    goal: excerpt(task.goal, MAX_GOAL_CHARACTERS),
    workflow: workflowOf(task),
    series: seriesOfTask(task).series,
    status,
    finished_at,
    vouched: vouchedFor(task),
    is_whole: ids.length === tried.size && ids.every((id) => tried.has(id)),
    trials,
    gate:
      status === 'completed' && gate.length > 0
        ? effortOf(gate.filter(({ ending }) => ending !== 'void'))
        : null,
    groups: groupsIn(task),
    pinned: false,
    edited: false,
  };
}
