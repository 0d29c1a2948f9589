import { ConnectionError, type MusterClient } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import type { Host } from '../host.js';

interface Hold {
  readonly client: Promise<MusterClient>;
  readonly release: () => Promise<void>;
}

/**
 * The deployment behind an editor's session. It is looked for at the first call, so that an idle editor holds no data
 * folder and a fault in the settings reaches the agent as a result, and looked for again once it has gone.
 */
export class Deployment {
  readonly #host: Host;
  readonly #flags: ClientFlags;
  #hold: Hold | undefined;

  constructor(host: Host, flags: ClientFlags) {
    // A session lasts for hours, and its person must be able to approve and steer from a terminal meanwhile.
    this.#host = {
      ...host,
      announceServer: (server) => host.announceServer({ ...server, transient: false }),
    };
    this.#flags = flags;
  }

  async use<Result>(act: (client: MusterClient) => Promise<Result>): Promise<Result> {
    const hold = (this.#hold ??= this.#connect());
    try {
      return await act(await hold.client);
    } catch (error) {
      if (error instanceof ConnectionError && this.#hold === hold) await this.close();
      throw error;
    }
  }

  /** Stops this process's server, if it has one. Unfinished tasks go on when their data folder is next served. */
  async close(): Promise<void> {
    const hold = this.#hold;
    this.#hold = undefined;
    await hold?.release();
  }

  #connect(): Hold {
    let letGo = (): void => undefined;
    const released = new Promise<void>((resolve) => (letGo = resolve));
    let ended: Promise<void>;
    const client = new Promise<MusterClient>((resolve, reject) => {
      ended = withConnection(this.#host, this.#flags, 'start', (connection) => {
        resolve(connection.client);
        return released;
      }).catch((error: unknown) => {
        if (this.#hold?.client === client) this.#hold = undefined;
        reject(error instanceof Error ? error : new Error(String(error)));
      });
    });
    return { client, release: () => (letGo(), ended) };
  }
}
