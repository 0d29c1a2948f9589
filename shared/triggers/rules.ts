/** Whether a firing may start a task, and what it is given. The caller stores the result by compare-and-set. */
import { taskIdFor } from '../api/new-task/once.js';
import type { TaskStore } from '../core/task-store.js';
import { isFinished } from '../domain/task.js';
import { timeBefore, timesAfter } from './cron.js';
import { DEFAULT_PER_HOUR, SCHEDULE_LIMITS } from './definition.js';
import { firingIdOf, hasTask, latestWithTasks, withFiring, type Firing, type Schedule } from './schedule.js';

/** What is known of a firing before the rules are applied. */
export type Occasion = Pick<Firing, 'id' | 'cause' | 'to' | 'event' | 'causes'>;

type Fate = 'unfinished' | 'completed' | 'fruitless' | 'deleted';

/** Longer than all the deliveries of an event take. */
const STARTING_MS = 15 * 60_000;
/** Under `catch_up: none`, a time that is found later than this counts as missed. */
const LATE_MS = 10 * 60_000;
const HOUR_SECONDS = 3_600;

export class Rules {
  constructor(
    private readonly schedule: Schedule,
    private readonly tasks: TaskStore,
    private readonly nowMs: number,
  ) {}

  /** The schedule as it is once its cron has fired, if that is due. However many times were missed, there is one firing. */
  async afterTime(): Promise<Schedule> {
    const { schedule, nowMs } = this;
    const { definition, next_at } = schedule;
    if (next_at === null || Date.parse(next_at) > nowMs) return schedule;

    const latest = timeBefore(definition, Math.floor(nowMs / 1_000) * 1_000 + 1_000) ?? next_at;
    const to = latest > next_at ? latest : next_at;
    const firing = await this.draft({
      id: firingIdOf(schedule, 'cron', to),
      cause: 'cron',
      to,
      event: null,
      causes: [],
    });
    const isMissed = definition.catch_up === 'none' && nowMs - Date.parse(to) > LATE_MS;
    const reason = isMissed ? 'Its time was missed, and catch_up is none.' : await this.#overlap('skip');
    const [next = null] = timesAfter(definition, nowMs, 1);
    return withFiring({ ...schedule, next_at: next }, reason ? skipped(firing, reason) : firing);
  }

  async afterEvent(occasion: Occasion): Promise<Schedule> {
    const { schedule } = this;
    const firing = await this.draft(occasion);
    const second = Math.floor(this.nowMs / 1_000);
    const starts = schedule.starts.filter((start) => start > second - HOUR_SECONDS);
    const reason = this.#loop(occasion.causes) ?? this.#flood(starts) ?? (await this.#overlap('allow'));
    return reason
      ? withFiring(schedule, skipped(firing, reason))
      : withFiring({ ...schedule, starts: [...starts, second] }, firing);
  }

  async draft(occasion: Occasion): Promise<Firing> {
    const { from, previous_task_id } = await this.#lookBack();
    return {
      ...occasion,
      at: new Date(this.nowMs).toISOString(),
      from: from < occasion.to ? from : occasion.to,
      status: 'starting',
      reason: null,
      task_id: taskIdFor(this.schedule.project, occasion.id),
      previous_task_id,
      is_settled: false,
    };
  }

  /** A range begins where the last one that bore fruit ended, so a failure leaves no gap. A person's firing moves nothing. */
  async #lookBack(): Promise<Pick<Firing, 'from' | 'previous_task_id'>> {
    const { definition, firings, next_at, created_at } = this.schedule;
    const earlier = firings.filter(({ cause }) => cause !== 'person');
    const [last] = earlier;
    if (!last) {
      const dueMs = Math.min(next_at === null ? Infinity : Date.parse(next_at), this.nowMs);
      return { from: timeBefore(definition, dueMs) ?? created_at, previous_task_id: null };
    }
    let from: string | undefined;
    for (const firing of earlier.filter(hasTask)) {
      const fate = await this.#fateOf(firing);
      if (fate !== 'fruitless') from ??= firing.to;
      if (fate === 'completed') return { from: from ?? firing.to, previous_task_id: firing.task_id };
    }
    // The firings before these are forgotten, but the oldest of these was given what they came to.
    return { from: from ?? (earlier.at(-1) ?? last).from, previous_task_id: last.previous_task_id };
  }

  async #fateOf({ task_id, status, at }: Firing): Promise<Fate> {
    const head = await this.tasks.log.load({ project: this.schedule.project, task_id: task_id ?? '' });
    if (head) {
      if (!isFinished(head.task)) return 'unfinished';
      return head.task.status === 'completed' ? 'completed' : 'fruitless';
    }
    if (status === 'started') return 'deleted';
    return this.nowMs - Date.parse(at) < STARTING_MS ? 'unfinished' : 'fruitless';
  }

  async #overlap(byDefault: 'skip' | 'allow'): Promise<string | undefined> {
    const { definition, firings } = this.schedule;
    if ((definition.overlap ?? byDefault) === 'allow') return undefined;
    for (const firing of latestWithTasks(firings)) {
      if ((await this.#fateOf(firing)) === 'unfinished')
        return `The task of an earlier firing, ${firing.task_id ?? ''}, has not finished.`;
    }
    return undefined;
  }

  #loop(causes: readonly string[]): string | undefined {
    if (causes.includes(this.schedule.name)) return 'A firing of this same schedule led to its event.';
    if (causes.length < SCHEDULE_LIMITS.chain) return undefined;
    return `${causes.length} schedules in a row led to its event, which is the limit.`;
  }

  #flood(starts: readonly number[]): string | undefined {
    const { max_per_hour = DEFAULT_PER_HOUR } = this.schedule.definition;
    return starts.length < max_per_hour
      ? undefined
      : `The schedule has reached its max_per_hour of ${max_per_hour}.`;
  }
}

const skipped = (firing: Firing, reason: string): Firing => ({
  ...firing,
  status: 'skipped',
  reason,
  task_id: null,
});
