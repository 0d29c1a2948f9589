/** Gives each problem to each contestant, and records how it went. */
import { forEachAtOnce } from '../../../shared/concurrency.js';
import { messageOf } from '../../../shared/errors.js';
import { count, shorten } from '../output/format.js';
import { isLive, pin, say } from '../output/terminal.js';
import type { Attempt, Contestant, Solver } from './attempt.js';
import type { Journal } from './journal.js';
import type { Judge } from './judge.js';
import type { Problem } from './problem.js';
import { OUTCOMES } from './report.js';

export interface Contest {
  readonly problems: readonly Problem[];
  readonly solvers: ReadonlyMap<Contestant, Solver>;
  readonly judge: Judge;
  readonly journal: Journal<Attempt>;
  readonly parallel: number;
  /** After this no problem is begun. */
  readonly minutes: number;
  readonly signal: AbortSignal;
}

/** This many faults in a row are the endpoint's or the sandbox's, and not one problem's. */
const MAX_FAULTS_IN_A_ROW = 3;
const MAX_DETAIL_CHARACTERS = 500;

async function attempt(
  { judge, signal }: Contest,
  problem: Problem,
  contestant: Contestant,
  solve: Solver,
): Promise<Attempt> {
  const startedMs = performance.now();
  const { files, detail, ...spent } = await solve(problem.assignment, signal);
  const seconds = Math.round(performance.now() - startedMs) / 1_000;
  const flaw = files && (await judge(problem, files, signal));
  return {
    id: problem.assignment.id,
    contestant,
    outcome: !files ? 'held_back' : flaw === undefined ? 'solved' : 'wrong',
    detail: shorten([detail, flaw].filter(Boolean).join(': '), MAX_DETAIL_CHARACTERS),
    seconds,
    ...spent,
  };
}

function describe({ contestant, outcome, input_tokens, output_tokens, seconds }: Attempt): string {
  return `${contestant} ${OUTCOMES[outcome].toLowerCase()} (${count(input_tokens + output_tokens, 'token')}, ${seconds.toFixed(1)} s)`;
}

/** Gives the number of problems that met a fault. Their attempts are not recorded, so the next run makes them again. */
export async function runContest(contest: Contest): Promise<number> {
  const { problems, solvers, journal, parallel, minutes, signal } = contest;
  const endMs = Date.now() + minutes * 60_000;
  const waiting = problems.filter(({ assignment }) =>
    [...solvers.keys()].some((name) => !journal.find(assignment.id, name)),
  );
  let done = problems.length - waiting.length;
  if (done > 0) say(`Resuming: ${done} of ${problems.length} are done.`);

  const faults = { all: 0, inARow: 0 };
  const isOver = (): boolean => signal.aborted || Date.now() >= endMs || faults.inARow >= MAX_FAULTS_IN_A_ROW;
  const running = new Map<string, Contestant>();
  const showRunning = (): void => {
    if (isLive())
      pin(
        Array.from(running, ([id, name]) => ({
          text: `${shorten(id, 60)}: ${name} is working`,
          style: 'dim',
        })),
      );
  };

  await forEachAtOnce(waiting, parallel, async (problem) => {
    if (isOver()) return;
    const { id } = problem.assignment;
    try {
      const attempts: Attempt[] = [];
      for (const [name, solve] of solvers) {
        running.set(id, name);
        showRunning();
        const earlier = journal.find(id, name);
        const result = earlier ?? (await attempt(contest, problem, name, solve));
        if (!earlier) journal.record(result);
        attempts.push(result);
      }
      faults.inARow = 0;
      say(`[${++done}/${problems.length}] ${shorten(id, 60)}: ${attempts.map(describe).join('; ')}`);
    } catch (error) {
      if (signal.aborted) return;
      faults.all++;
      faults.inARow++;
      say(shorten(`${id} could not be tried. ${messageOf(error)}`, MAX_DETAIL_CHARACTERS), 'red');
    } finally {
      running.delete(id);
      showRunning();
    }
  });
  return faults.all;
}
