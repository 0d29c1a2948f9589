import { BadReply } from './faults.js';
import type { ModelSettings } from './settings.js';

type TimeoutSetting = 'MODEL_FIRST_TOKEN_TIMEOUT_SECONDS' | 'MODEL_IDLE_TIMEOUT_SECONDS';

/** Aborts one request when its caller gives up or the model falls silent. Always call `release`. */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly #settings: ModelSettings;
  readonly #caller: AbortSignal;
  #timer: NodeJS.Timeout;
  #writing = false;

  constructor(settings: ModelSettings, caller: AbortSignal) {
    this.#settings = settings;
    this.#caller = caller;
    this.#timer = this.#start('MODEL_FIRST_TOKEN_TIMEOUT_SECONDS');
    // `AbortSignal.any` would do, but on Node 20 it leaks when the caller's signal is long-lived.
    caller.addEventListener('abort', this.#cancel);
    if (caller.aborted) this.#cancel();
  }

  /** Its reason is a `BadReply`. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Notes that the model is writing. Reading the prompt may take far longer than any pause after it. */
  progress(): void {
    if (this.#writing) {
      this.#timer.refresh();
      return;
    }
    this.#writing = true;
    clearTimeout(this.#timer);
    this.#timer = this.#start('MODEL_IDLE_TIMEOUT_SECONDS');
  }

  /** Closes the connection, so that the provider stops writing a reply that nobody will read. */
  hangUp(reason: string): void {
    this.#controller.abort(new BadReply(reason));
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#caller.removeEventListener('abort', this.#cancel);
  }

  readonly #cancel = (): void => this.hangUp('was stopped before it had answered');

  #start(setting: TimeoutSetting): NodeJS.Timeout {
    const seconds = this.#settings[setting];
    const reason = `was silent for ${seconds} s. If it is only slow, raise ${setting}`;
    return setTimeout(() => this.hangUp(reason), seconds * 1000);
  }
}
