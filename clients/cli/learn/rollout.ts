/** One attempt at a problem, scored by its hidden tests. */
import { forEachAtOnce } from '../../../shared/concurrency.js';
import { sha256 } from '../../../shared/hash.js';
import type { MusterClient } from '../../sdk/index.js';
import type { AnswerFile } from '../eval/attempt.js';
import type { Files, Problem } from '../eval/problem.js';
import { shorten } from '../output/format.js';
import { setbackOf, SUBTASK, workOf } from './practice.js';
import type { Run } from './run.js';
import type { StepOf } from './steps.js';

export type Rollout = StepOf<'rollout'>;

export interface Draw {
  /** Its name among the run's steps. */
  readonly name: string;
  readonly number: number;
  readonly experience: number | null;
}

const MAX_DETAIL_CHARACTERS = 300;
const FILES_AT_ONCE = 8;

async function filesOf(client: MusterClient, taskId: string, supplied: Files): Promise<AnswerFile[]> {
  const files: AnswerFile[] = [];
  const { items } = await client.listFiles(taskId, SUBTASK);
  await forEachAtOnce(items, FILES_AT_ONCE, async ({ path, executable, ...file }) => {
    const given = Object.hasOwn(supplied, path) ? supplied[path] : undefined;
    const { content, encoding } =
      given !== undefined && sha256(given) === file.sha256
        ? ({ content: given, encoding: 'utf8' } as const)
        : await client.getFile(taskId, SUBTASK, { path });
    files.push({ path, executable, bytes: Buffer.from(content, encoding) });
  });
  return files;
}

function rollOut(run: Run, problem: Problem, { name, number, experience }: Draw): Promise<Rollout> {
  const { client, practice, judge, signal, start, options } = run;
  const { goal, files, checks, environment } = problem.assignment;
  const exercise = {
    goal,
    files: Object.entries(files).map(([path, content]) => ({ path, content })),
    checks: [...checks],
    environment,
    agent: options.agent,
    instructions: start.phrases.attempt.replace(/\{\{ *number *\}\}/g, String(number)),
    experience,
  };
  return practice.run('rollout', name, exercise, async (task) => {
    const flaw =
      workOf(task)?.status === 'completed'
        ? await judge(problem, await filesOf(client, task.id, files), signal)
        : setbackOf(task);
    // A check that was cut short has failed through no fault of the answer.
    signal.throwIfAborted();
    return { passed: flaw === undefined, detail: shorten(flaw ?? '', MAX_DETAIL_CHARACTERS) };
  });
}

/** In the order of the draws. */
export async function rollOutAll(run: Run, problem: Problem, draws: readonly Draw[]): Promise<Rollout[]> {
  const rollouts: Rollout[] = [];
  await forEachAtOnce(draws.entries(), run.options.parallel, async ([index, draw]) => {
    rollouts[index] = await rollOut(run, problem, draw);
  });
  return rollouts;
}
