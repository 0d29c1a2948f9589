/** One step of learning: a group of rollouts, a teacher's comparison of them, and the version that comes of it. */
import { EXPERIENCE_LIMITS, roomFor, type Lesson } from '../../../shared/learning/experience/library.js';
import { passesIn } from '../../../shared/learning/experience/trial.js';
import { MusterClientError } from '../../sdk/index.js';
import type { Assignment, Problem } from '../eval/problem.js';
import { shorten } from '../output/format.js';
import { setbackOf, workOf } from './practice.js';
import { vetReply } from './reply.js';
import { rollOutAll, type Rollout } from './rollout.js';
import type { Run } from './run.js';
import type { Facts, StepOf } from './steps.js';
import { trajectoryOf, withoutEchoes, type Trajectory } from './trajectory.js';

const TEACHER = 'teacher';

type Attempt = Rollout & Trajectory;
type Learned = Omit<Facts<'group'>, 'problem' | 'passed' | 'needs_review'>;

interface Group {
  readonly name: string;
  readonly problem: Problem;
  /** The library that its rollouts are given, and that the teacher changes. */
  readonly parent: number | null;
}

const SHOWN_A_SIDE = 2;
const TEACHER_TRIES = 2;
const MAX_ATTEMPT_CHARACTERS = 6_000;
const MAX_PROBLEM_CHARACTERS = 12_000;

/** Keeps both ends: an attempt begins with its approach, and ends with its answer. */
function clip(text: string, characters: number): string {
  const half = Math.floor(characters / 2);
  return text.length <= characters ? text : `${text.slice(0, half)}…${text.slice(text.length - half)}`;
}

function someOfSide(attempts: readonly Attempt[], passed: boolean): Attempt[] {
  const side = attempts.filter((attempt) => attempt.passed === passed && !attempt.wentOutside);
  return [...new Map(side.map((attempt) => [attempt.own, attempt])).values()].slice(0, SHOWN_A_SIDE);
}

/** All that the teacher is told. Of the hidden tests that is one bit for each attempt. */
function briefOf(
  { goal, files }: Assignment,
  shown: readonly Attempt[],
  agent: string,
  library: Lesson[],
): string {
  const side = (passed: boolean): string[] =>
    shown
      .filter((attempt) => attempt.passed === passed)
      .map(({ own }) => clip(withoutEchoes(own, files), MAX_ATTEMPT_CHARACTERS));
  const texts = Object.entries(files).map(([path, text]) => `${path}:\n${text.trim()}`);
  return JSON.stringify({
    problem: clip([goal, ...texts].join('\n\n'), MAX_PROBLEM_CHARACTERS),
    passed: side(true),
    failed: side(false),
    lessons: library
      .filter((lesson) => lesson.agent === agent)
      .map(({ id, text, pinned }) => ({ id, text, ...(pinned && { pinned }) })),
    room: roomFor(agent, library),
  });
}

function askTeacher({ client, practice, start }: Run, name: string, brief: string): Promise<StepOf<'reply'>> {
  const exercise = {
    goal: start.phrases.comparison,
    agent: TEACHER,
    instructions: `${brief}\n\n${start.phrases.question}`,
    experience: null,
  };
  return practice.run('reply', name, exercise, async (task) => {
    if (workOf(task)?.status !== 'completed') return { text: '', flaw: setbackOf(task) };
    const { wentOutside } = await trajectoryOf(client, task.id);
    return {
      text: task.result?.output ?? '',
      flaw: wentOutside ? 'It used a tool that reaches outside.' : null,
    };
  });
}

async function learnFrom(run: Run, { name, problem, parent }: Group, shown: Attempt[]): Promise<Learned> {
  const { client, practice, start, options } = run;
  const { assignment, hidden } = problem;
  const unchanged = (outcome: Learned['outcome'], detail: string): Learned => ({
    outcome,
    detail,
    version: parent,
  });

  const lessons = parent === null ? [] : (await client.getExperienceVersion(parent)).lessons;
  const reply = await askTeacher(run, name, briefOf(assignment, shown, options.agent, lessons));
  if (reply.flaw !== null) return unchanged('unusable', reply.flaw);
  const forbidden = [
    ...Object.values(hidden.files),
    ...hidden.checks.map(({ command }) => command.join(' ')),
    ...shown.flatMap(({ heard, detail }) => [heard, detail]),
  ];
  const vetted = vetReply(reply.text, { lessons, forbidden });
  if (!vetted.ok) return unchanged('unusable', vetted.problem);
  const { difference, changes, refusals } = vetted.value;
  if (changes.length === 0) return unchanged('no_change', refusals.join(' '));

  const proposal = {
    base: start.base,
    parent,
    agent: options.agent,
    changes,
    taught_by: { problem: assignment.id, task_ids: [reply, ...shown].map(({ task_id }) => task_id) },
    note: shorten(difference, EXPERIENCE_LIMITS.noteCharacters / 2),
  };
  try {
    const { version } = await client.proposeExperienceVersion(proposal, {
      idempotencyKey: practice.keyFor(name),
    });
    return { outcome: 'taught', detail: [proposal.note, ...refusals].join(' '), version };
  } catch (error) {
    if (!(error instanceof MusterClientError) || !['invalid_input', 'too_large'].includes(error.code))
      throw error;
    return unchanged('unusable', error.message);
  }
}

export async function runGroup(run: Run, group: Group): Promise<Facts<'group'>> {
  const { name, problem, parent } = group;
  const draws = Array.from({ length: run.options.group }, (_, index) => ({
    name: `${name} ${index + 1}`,
    number: index + 1,
    experience: parent,
  }));
  const rollouts = await rollOutAll(run, problem, draws);
  const attempts = await Promise.all(
    rollouts.map(async (rollout) => ({ ...rollout, ...(await trajectoryOf(run.client, rollout.task_id)) })),
  );
  const facts = {
    problem: problem.assignment.id,
    passed: passesIn(rollouts),
    detail: '',
    needs_review: false,
    version: parent,
  };
  if (new Set(attempts.map(({ own }) => own)).size === 1) return { ...facts, outcome: 'identical' };
  if (facts.passed === 0 || facts.passed === rollouts.length) return { ...facts, outcome: 'alike' };
  const sides = [someOfSide(attempts, true), someOfSide(attempts, false)];
  if (sides.some(({ length }) => length === 0)) return { ...facts, outcome: 'outside_text' };
  for (let tries = 1; ; tries++) {
    const learned = await learnFrom(run, { ...group, name: `${name} ${tries}` }, sides.flat());
    const needs_review = learned.outcome === 'taught' && sides.flat().some(({ readOutput }) => readOutput);
    if (learned.outcome !== 'unusable' || tries === TEACHER_TRIES)
      return { ...facts, ...learned, needs_review };
  }
}
