/** Training-Free GRPO from end to end: learn from groups of rollouts, try the result, and adopt it if it is no worse. */
import { MusterError } from '../../../shared/errors.js';
import { isNoWorse, passesIn, type Result } from '../../../shared/learning/experience/trial.js';
import type { MusterClient } from '../../sdk/index.js';
import type { Judge } from '../eval/judge.js';
import type { Problem } from '../eval/problem.js';
import { shorten } from '../output/format.js';
import { say } from '../output/terminal.js';
import { runGroup } from './group.js';
import type { Practice } from './practice.js';
import { describeGroup, type Outcome } from './report.js';
import { rollOutAll } from './rollout.js';
import type { StepOf, Steps } from './steps.js';

export interface RunOptions {
  readonly agent: string;
  readonly group: number;
  readonly epochs: number;
  readonly samples: number;
  readonly parallel: number;
  /** After this no group is begun, and what has been learned is tried. */
  readonly minutes?: number;
  readonly adopt: boolean;
}

export interface Run {
  readonly client: MusterClient;
  readonly steps: Steps;
  readonly practice: Practice;
  readonly judge: Judge;
  readonly start: StepOf<'start'>;
  readonly problems: readonly Problem[];
  readonly options: RunOptions;
  readonly signal: AbortSignal;
}

function problemsNamed({ problems }: Run, ids: readonly string[]): Problem[] {
  const byId = new Map(problems.map((problem) => [problem.assignment.id, problem]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** Only its base can be replaced by a candidate, so once that is out of use nothing more is worth buying. */
async function requireBase({ client, start }: Run): Promise<void> {
  const { experience_version } = await client.getLearning();
  if (experience_version === start.base) return;
  throw new MusterError(
    'version_conflict',
    'The library in use has changed since this run began. Roll that change back, or start afresh with another --out.',
  );
}

/** Resolves to the last version made. Each group is given what those before it taught. */
async function train(run: Run): Promise<number | null> {
  const { steps, start, options } = run;
  const endMs = Date.now() + (options.minutes ?? Infinity) * 60_000;
  const problems = problemsNamed(run, start.training);
  const course = Array.from({ length: options.epochs }, () => problems).flat();
  let parent = start.base;
  for (const [index, problem] of course.entries()) {
    const name = `group ${index + 1}`;
    let group = steps.find('group', name);
    if (!group) {
      if (Date.now() >= endMs) break;
      await requireBase(run);
      group = steps.record('group', name, await runGroup(run, { name, problem, parent }));
      say(shorten(`[${index + 1}/${course.length}] ${describeGroup(group, options.group)}`, 400));
    }
    parent = group.version;
  }
  return parent;
}

/** Both sides meet a problem at about the same time, so that a provider's slow hour counts against neither. */
async function compare(run: Run, problem: Problem, name: string, candidate: number): Promise<Result> {
  const sides = [['before', run.start.base] as const, ['after', candidate] as const];
  const draws = sides.flatMap(([side, experience]) =>
    Array.from({ length: run.options.samples }, (_, index) => ({
      name: `${name} ${side} ${index + 1}`,
      number: index + 1,
      experience,
    })),
  );
  const scores = (await rollOutAll(run, problem, draws)).map(({ task_id, passed }) => ({ task_id, passed }));
  const { samples } = run.options;
  return { problem: problem.assignment.id, before: scores.slice(0, samples), after: scores.slice(samples) };
}

async function measure(run: Run, candidate: number): Promise<Result[]> {
  const { steps, start, options } = run;
  for (const [index, problem] of problemsNamed(run, start.held_out).entries()) {
    const name = `held-out ${index + 1}`;
    if (steps.find('result', name)) continue;
    await requireBase(run);
    const result = await compare(run, problem, name, candidate);
    steps.record('result', name, { result });
    const scores = `${passesIn(result.before)} of ${options.samples} passed before, ${passesIn(result.after)} after`;
    say(`[held out ${index + 1}/${start.held_out.length}] ${shorten(result.problem, 60)}: ${scores}.`);
  }
  return steps.all('result').map(({ result }) => result);
}

export async function learn(run: Run): Promise<Outcome> {
  const { client, steps, start, practice, options } = run;
  // Once is enough: running the command again must not undo a rollback.
  if (steps.find('adopted')) return 'adopted';
  await practice.tidy();
  const { version } = await steps.once('candidate', '', async () => {
    const last = await train(run);
    const isNew = last !== null && last !== start.base;
    const changes = isNew ? (await client.diffExperienceVersion(last)).items : [];
    return { version: changes.length > 0 ? last : null, changes };
  });
  if (version === null) return 'nothing_learned';
  const { trial } = await client.recordExperienceTrial(version, { results: await measure(run, version) });
  if (!trial || !isNoWorse(trial)) return 'refused';
  if (steps.all('group').some(({ needs_review }) => needs_review)) return 'needs_review';
  if (!options.adopt) return 'not_adopted';
  await client.adoptExperienceVersion(version);
  steps.record('adopted', '', {});
  return 'adopted';
}
