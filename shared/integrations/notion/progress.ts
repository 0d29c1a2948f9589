/**
 * The subscriber that keeps a live page for each task. An event only says that the task has changed: the page
 * is written from the ledger, by one writer at a time, so events may come late, twice or out of order.
 */
import type { Envelope } from '../../bus/envelope.js';
import type { Subscriber } from '../../bus/subscriber.js';
import { keys } from '../../core/keys.js';
import type { TaskStore } from '../../core/task-store.js';
import { decodeRecord, encodeRecord } from '../../core/versions.js';
import { allOf } from '../../concurrency.js';
import { isFinished, type Task } from '../../domain/task.js';
import type { Ports } from '../../ports/index.js';
import type { RecordKey } from '../../ports/storage.js';
import { faultIn, withRemedy } from '../errors.js';
import { Integrations, type IntegrationsOptions } from '../integrations.js';
import { clientOf, explaining } from './client.js';
import { showProgress, type PageState } from './progress-page.js';
import { progressKeepers } from '../progress-subscription.js';
import { progressOf } from './progress-text.js';
import { settingsSchema } from './settings.js';
import { SETTLE_MS } from './write-once.js';

const THROTTLE_MS = 3_000;
const WRITE_TIMEOUT_MS = 20_000;
/** Longer than a write may take, so that an older state can never follow a newer one. */
const TURN_MS = 25_000;
const POLL_MS = 250;

interface Turn extends PageState {
  /** The page shows every event up to this one. */
  readonly shown_seq: number;
  /** Nobody writes before then: another is at it, or Notion asked for a wait. */
  readonly not_before_ms: number;
  readonly tried_at_ms: number;
}

const FIRST_TURN: Turn = { shown_seq: -1, not_before_ms: 0, tried_at_ms: 0 };

export interface ProgressOptions extends Omit<IntegrationsOptions, 'adapters' | 'modules'> {
  readonly ports: Pick<Ports, 'records' | 'clock' | 'logger' | 'flush'>;
  readonly tasks: TaskStore;
}

class ProgressPages {
  readonly #integrations: Integrations;

  constructor(private readonly options: ProgressOptions) {
    this.#integrations = new Integrations({ ...options, adapters: { notion: () => import('./adapter.js') } });
  }

  /** Returns once the page shows the event, or never can. */
  async show(
    { project, subject: task_id, seq = 0 }: Envelope,
    name: string,
    signal: AbortSignal,
  ): Promise<void> {
    const { ports, tasks } = this.options;
    const { records, clock } = ports;
    const key = { partition: keys.ofTask({ project, task_id }), sort: `progress#${name}` };
    for (;;) {
      const stored = await records.get(key);
      const turn = stored ? (decodeRecord(stored.body) as Turn) : FIRST_TURN;
      if (turn.shown_seq >= seq) return;
      if (turn.not_before_ms > clock.now() + 2 * TURN_MS)
        throw new Error(`Notion asked for a wait before the progress page of ${task_id} is written.`);
      const head = await tasks.log.load({ project, task_id });
      if (!head || head.task.deleted) return;
      // The last state waits less, since a command with no server ends with its task.
      const restedMs = turn.tried_at_ms + (isFinished(head.task) ? SETTLE_MS : THROTTLE_MS);
      if (Math.max(turn.not_before_ms, restedMs) > clock.now()) {
        await clock.sleep(POLL_MS, signal);
        continue;
      }
      const version = (stored?.version ?? 0) + 1;
      // If this process dies in its turn, the next must not trust what the page was last known to show.
      const taken = { ...turn, title: undefined, body: undefined, not_before_ms: clock.now() + TURN_MS };
      if (await records.put({ ...key, version, body: encodeRecord(taken) }))
        return this.#write(head.task, name, { key, version, turn, seq: head.event_count }, signal);
    }
  }

  async #write(
    task: Task,
    name: string,
    { key, version, turn, seq }: { key: RecordKey; version: number; turn: Turn; seq: number },
    outer: AbortSignal,
  ): Promise<void> {
    const { records, clock, logger, flush } = this.options.ports;
    const { project, task_id } = task;
    const state = { ...turn };
    const signal = AbortSignal.any([outer, AbortSignal.timeout(WRITE_TIMEOUT_MS)]);
    let untilMs = 0;
    try {
      await flush();
      await this.#integrations.use(project, name, { signal }, async ({ connection }) => {
        const { progress: parent } = settingsSchema.parse(connection.settings);
        if (parent === undefined) return;
        const showing = { ...progressOf(task), parent, mark: `(${task_id})`, mayExist: version > 1 };
        await explaining(() => showProgress(clientOf(connection), state, showing));
      });
      state.shown_seq = seq;
    } catch (error) {
      const fault = faultIn(error);
      if (fault && 'untilMs' in fault) untilMs = fault.untilMs;
      // A block that was removed is forgotten, and the next try adds another.
      if (!fault || 'untilMs' in fault || fault.retryable || state.block_id !== turn.block_id) throw error;
      logger.info('A progress page was not written', {
        project,
        task_id,
        integration: name,
        error: withRemedy(fault),
      });
      state.shown_seq = seq;
    } finally {
      [state.not_before_ms, state.tried_at_ms] = [untilMs, clock.now()];
      await records.put({ ...key, version: version + 1, body: encodeRecord(state) });
    }
  }
}

export function createProgressKeeper(options: ProgressOptions): Subscriber {
  const pages = new ProgressPages(options);
  return async (envelope, signal) => {
    if (envelope.practice) return;
    const names = await progressKeepers(options.ports.records, envelope.project);
    await allOf(names.map((name) => pages.show(envelope, name, signal)));
  };
}
