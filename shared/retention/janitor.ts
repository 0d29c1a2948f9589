import { eachProject, type Project } from '../access/projects.js';
import { keys } from '../core/keys.js';
import { sumPastDays } from '../core/spend.js';
import type { TaskStore } from '../core/task-store.js';
import { takeTurn } from '../core/turns.js';
import { encodeRecord } from '../core/versions.js';
import { messageOf } from '../errors.js';
import type { Ports } from '../ports/index.js';
import { tendSeries } from '../statistics/series.js';
import { JANITOR_INTERVAL_SECONDS } from '../topology.js';
import { choresDueBy } from './chores.js';
import { Disposal } from './disposal.js';
import { tidyProject } from './tidy-project.js';

/** Within Lambda's limit, with time left for the task in hand. */
const SHIFT_MS = 12 * 60_000;
const LOCK_MS = 20 * 60_000;
/** A little under a day, so that the hour at which a project is tidied does not creep. */
const PASS_INTERVAL_MS = 23.5 * 3_600_000;

class OutOfTime extends Error {}

/**
 * Erases deleted tasks, sums each project's figures, and tidies it daily. It rejects if any of that failed, once the rest is done, or if its time ran out.
 * An abort ends it early, and the next run goes on from there.
 */
export function createJanitor(tasks: TaskStore, ports: Ports): (signal?: AbortSignal) => Promise<void> {
  const { records, clock, logger } = ports;
  const disposal = new Disposal(tasks, ports);

  async function tend(project: Project, pause: () => Promise<void>): Promise<void> {
    const key = keys.tidied(project.name);
    const body = encodeRecord(project);
    const nowMs = clock.now();
    // At every run, so that a reader is left little to add up.
    await tendSeries({ records, log: tasks.log, project: project.name, pause }, nowMs);
    await sumPastDays(records, project.name, pause);
    const last = await records.get(key);
    // A change of the project's retention takes effect at the next run.
    if (last?.body === body && nowMs - last.version < PASS_INTERVAL_MS) return;
    const tally = await tidyProject(project, tasks, ports, pause);
    await records.put({ ...key, version: nowMs, body });
    if (Object.values(tally).some(Boolean))
      logger.info('Tidied a project', { project: project.name, ...tally });
  }

  async function work(signal: AbortSignal | undefined): Promise<unknown[]> {
    const endMs = clock.now() + SHIFT_MS;
    const failures: unknown[] = [];
    let lastPause = Promise.resolve();
    const pause = async (): Promise<void> => {
      if (signal?.aborted || clock.now() > endMs)
        throw new OutOfTime('Its time ran out. The next run goes on.');
      // The local store answers without leaving the event loop, which would hold up every request.
      // Pauses end one at a time, so that a request waits for one task's work and not for all that are in hand.
      await (lastPause = lastPause.then(() => clock.sleep(0)));
    };
    /** Says whether there was time for the job. */
    const attempt = async (fields: object, job: () => Promise<void>): Promise<boolean> => {
      try {
        await pause();
        await job();
        return true;
      } catch (error) {
        if (signal?.aborted) return false;
        logger.error('The janitor could not finish a job', { ...fields, error: messageOf(error) });
        failures.push(error);
        return !(error instanceof OutOfTime);
      }
    };

    for await (const { key, chore } of choresDueBy(records, clock.now())) {
      const job = (): Promise<void> => disposal.perform(chore).then(() => records.delete(key));
      if (!(await attempt({ project: chore.project, task_id: chore.task_id }, job))) return failures;
    }
    const projects: Project[] = [];
    for await (const project of eachProject(records)) projects.push(project);
    // Each run begins at another project, so that one which takes all the time cannot keep it from the rest.
    const first = Math.floor(clock.now() / (JANITOR_INTERVAL_SECONDS * 1_000)) % projects.length;
    for (const project of [...projects.slice(first), ...projects.slice(0, first)]) {
      if (!(await attempt({ project: project.name }, () => tend(project, pause)))) break;
    }
    return failures;
  }

  return async (signal) => {
    // One janitor must not erase a task that another has yet to count.
    const nowMs = clock.now();
    const release = await takeTurn(records, keys.janitors, { places: 1, nowMs, untilMs: nowMs + LOCK_MS });
    if (!release) return;
    const failures = await work(signal).finally(release);
    if (failures.length > 0)
      throw new AggregateError(failures, `${failures.length} of the janitor's jobs failed.`);
  };
}
