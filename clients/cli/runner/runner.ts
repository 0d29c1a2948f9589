/** Claims runs from a deployment, keeps each claim alive while it works, and hands the outcome in. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../shared/errors.js';
import {
  RUNNER_LIMITS,
  type PollRequest,
  type Program,
  type RunError,
} from '../../../shared/runners/protocol.js';
import { isTransient } from '../../sdk/errors.js';
import { MusterClientError, type Claim } from '../../sdk/index.js';
import type { Style } from '../output/terminal.js';
import { shortLine } from './observer.js';
import { INTERRUPTED, NOT_BEGUN, perform, type Equipment } from './perform.js';
import { RunFolder } from './run-folder.js';

export interface RunnerOptions extends Equipment {
  readonly name: string;
  readonly slots: number;
  readonly offered: readonly Program[];
  /** Where the runs' folders go. */
  readonly home: string;
  readonly say: (text: string, style?: Style) => void;
  /** How often it renews a claim, and so how soon it learns of a cancel. An idle runner polls as often. Default: 2,000. */
  readonly beatMs?: number;
}

/** After a run the next often follows at once, so the polls begin close together. */
const FIRST_POLL_MS = 100;

const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => undefined);

const describe = ({ task_id, subtask_id }: Claim): string => `${task_id} ${subtask_id}`;

export class Runner {
  readonly #runs = new Map<string, Promise<void>>();
  readonly #beatMs: number;
  readonly #stop = new AbortController();
  /** Cuts the wait between two polls short. */
  #rest = new AbortController();
  #isReachable = true;

  constructor(private readonly options: RunnerOptions) {
    this.#beatMs = options.beatMs ?? 2_000;
  }

  /** Works until the signal aborts, and leaves no process behind. It rejects if the deployment refuses it. */
  async work(signal: AbortSignal): Promise<void> {
    const { home, slots, client } = this.options;
    const stopping = AbortSignal.any([signal, this.#stop.signal]);
    stopping.addEventListener('abort', () => this.#rest.abort());
    try {
      const abandoned = await RunFolder.abandoned(home);
      for (let waitMs = FIRST_POLL_MS; !stopping.aborted;) {
        const rest = (this.#rest = new AbortController());
        const { claim } = await this.#persist(
          () => client.pollRunner(this.#profile(slots), { signal }),
          stopping,
        );
        // Only now that it is known to be online, or the work that they give back would ask for a runner.
        for (const folder of abandoned.splice(0))
          this.#attend(folder.claim, () => this.#handIn(folder, stopping));
        if (claim) this.#attend(claim, () => this.#run(claim, stopping));
        else await pause(Math.min(waitMs, this.#beatMs), rest.signal);
        waitMs = claim || rest.signal.aborted ? FIRST_POLL_MS : waitMs * 2;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#stop.abort();
      // It signs off first, so that the work which it gives back is not kept waiting for it.
      const signedOff = client.pollRunner(this.#profile(0)).catch(() => undefined);
      await Promise.all([signedOff, ...this.#runs.values()]);
    }
  }

  #profile(slots: number): PollRequest {
    const { name, offered, checkers } = this.options;
    return {
      name,
      programs: [...offered],
      labels: [...checkers.keys()],
      slots,
      runs: [...this.#runs.keys()].slice(0, RUNNER_LIMITS.slots),
    };
  }

  /** One run's trouble must not end the others. */
  #attend(claim: Claim, work: () => Promise<void>): void {
    const run = work()
      .catch((error: unknown) => this.options.say(`${describe(claim)}: ${messageOf(error)}`, 'red'))
      .finally(() => {
        this.#runs.delete(claim.run_id);
        this.#rest.abort();
      });
    this.#runs.set(claim.run_id, run);
  }

  async #run(claim: Claim, stopping: AbortSignal): Promise<void> {
    const { client, home, say } = this.options;
    const folder = await RunFolder.create(home, claim, NOT_BEGUN);
    const [halt, done] = [new AbortController(), new AbortController()];
    const interrupt = (): void => halt.abort(INTERRUPTED);
    stopping.addEventListener('abort', interrupt, { signal: done.signal });
    if (stopping.aborted) interrupt();
    const over = AbortSignal.any([stopping, done.signal]);
    let activity: string | undefined;

    const beat = async (): Promise<void> => {
      const cancel = (message: string): void => halt.abort({ code: 'cancelled', message } satisfies RunError);
      try {
        const send = () =>
          client.sendHeartbeat(claim.run_id, { token: claim.token, activity }, { signal: done.signal });
        const { stop } = await this.#persist(send, over);
        if (stop) cancel('The deployment no longer wants it.');
      } catch (error) {
        cancel(messageOf(error));
      }
    };
    // The first heartbeat tells the deployment that money may be spent, so nothing starts before it is heard.
    await beat();
    const beating = (async () => {
      while (await sleep(this.#beatMs, true, { signal: done.signal }).catch(() => false)) await beat();
    })();

    try {
      say(`${describe(claim)}: started with ${claim.profile}.`);
      await perform({
        ...this.options,
        folder,
        signal: halt.signal,
        onTool({ name, detail }) {
          activity = shortLine(
            `${name} ${detail.replaceAll(`${folder.files}/`, '')}`.replace(/\s+/g, ' ').trim(),
          );
          say(`${describe(claim)}: ${activity}`, 'dim');
        },
      });
      await this.#handIn(folder, stopping);
    } finally {
      done.abort();
      await beating;
    }
  }

  /** The folder stays until the deployment has answered, so a result outlasts an outage, and this process. */
  async #handIn(folder: RunFolder, stopping: AbortSignal): Promise<void> {
    const { client, say } = this.options;
    const { claim, report } = folder;
    const { run_id, token } = claim;
    const { outcome } = report;
    try {
      await this.#persist(async () => {
        if ('result' in outcome) await client.uploadResult(run_id, token, await folder.result());
        await client.finishRun(run_id, { token, ...report });
      }, stopping);
      if ('result' in outcome) say(`${describe(claim)}: done.`, 'green');
      else say(`${describe(claim)}: ${outcome.error.code}: ${outcome.error.message}`, 'yellow');
    } catch (error) {
      // With another key, a later runner may still be heard.
      if (isTransient(error) || (error instanceof MusterClientError && error.code === 'unauthorized'))
        throw error;
      say(`${describe(claim)}: its outcome was not taken. ${messageOf(error)}`, 'yellow');
    }
    await folder.remove();
  }

  /** Tries again for as long as the deployment cannot be reached, or until the signal aborts. */
  async #persist<Result>(request: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    for (;;) {
      try {
        const result = await request();
        if (!this.#isReachable) this.options.say('The deployment answers again.');
        this.#isReachable = true;
        return result;
      } catch (error) {
        if (!isTransient(error) || signal.aborted) throw error;
        if (this.#isReachable) this.options.say(`${error.message} Trying again.`, 'yellow');
        this.#isReachable = false;
        await pause(error.retryAfterMs ?? this.#beatMs, signal);
      }
    }
  }
}
