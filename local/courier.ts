/** The courier in the local process. It is loaded only once something is to be sent. */
import { setMaxListeners } from 'node:events';
import type { Subscriber } from '../shared/bus/subscriber.js';
import type { TaskStore } from '../shared/core/task-store.js';
import type { Courier } from '../shared/delivery/courier.js';
import type { CourierOffice } from '../shared/delivery/office.js';
import { nextReminderMs } from '../shared/delivery/reminders.js';
import { messageOf } from '../shared/errors.js';
import type { ChannelHost } from '../shared/notifications/carrier.js';
import type { Ports } from '../shared/ports/index.js';
import type { Settings } from '../shared/settings.js';

/** Where `muster serve` listens unless it is told otherwise. */
const USUAL_URL = 'http://127.0.0.1:7411';
/** A laptop that sleeps stops its timers, so none is long. */
const MAX_WAIT_MS = 60_000;

export class LocalCourier implements CourierOffice {
  readonly allowHosts: readonly string[];
  readonly sendsMail: boolean;
  readonly #stopping = new AbortController();
  #courier: Courier | undefined;
  #running: Promise<void> | undefined;
  #wakes = 0;
  #cancelAlarm: (() => void) | undefined;

  constructor(
    private readonly ports: Ports,
    private readonly tasks: TaskStore,
    private readonly settings: Settings,
  ) {
    this.allowHosts = settings.allowHosts;
    this.sendsMail = settings.mailTopic !== undefined;
    setMaxListeners(0, this.#stopping.signal);
  }

  readonly subscriber: Subscriber = async (envelope) => {
    await (await import('../shared/delivery/intake.js')).takeIn(envelope, this.ports, this.tasks);
    await this.wake();
  };

  /** Resolves at once, and not when the work is done. */
  wake(): Promise<void> {
    this.#wakes += 1;
    this.#courier?.nudge();
    if (!this.#stopping.signal.aborted) this.#running ??= this.#run();
    return Promise.resolve();
  }

  /** Resolves once nothing is due or in flight. */
  async idle(): Promise<void> {
    await this.#running;
  }

  /** Attempts in flight are cut off, and made again after the next start. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
    this.#cancelAlarm?.();
  }

  async #run(): Promise<void> {
    const { records, clock, logger } = this.ports;
    const { signal } = this.#stopping;
    this.#cancelAlarm?.();
    let waitMs = MAX_WAIT_MS;
    try {
      while (!signal.aborted) {
        const wakes = this.#wakes;
        waitMs = ((await nextReminderMs(records)) ?? Infinity) - clock.now();
        if (waitMs <= 0) await (this.#courier ??= await this.#load()).round(signal);
        else if (wakes === this.#wakes) break;
      }
    } catch (error) {
      logger.error('The courier failed', { error: messageOf(error) });
      waitMs = MAX_WAIT_MS;
    }
    this.#running = undefined;
    if (waitMs < Infinity)
      this.#cancelAlarm = clock.after(Math.min(waitMs, MAX_WAIT_MS), () => void this.wake());
  }

  async #load(): Promise<Courier> {
    const { ports, settings } = this;
    const { allowHosts, mailTopic, publicUrl = USUAL_URL } = settings;
    const { Courier } = await import('../shared/delivery/courier.js');
    const { carriersOf } = await import('../shared/delivery/carriers.js');
    const mailer: ChannelHost['mailer'] = async (project, to) =>
      (await import('../shared/aws/sns-mail.js')).emailSender(project, to, mailTopic);
    const secrets = () => Promise.resolve(settings.integrations.secrets);
    return new Courier({
      ports,
      carrierFor: carriersOf({ clock: ports.clock, allowHosts, mailer, publicUrl, secrets }),
    });
  }
}
