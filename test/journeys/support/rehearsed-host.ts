import { expect } from 'vitest';
import { aUser } from '../../clients/user.js';
import type { Controls } from '../../rehearsal/controls.js';
import type { Host } from './host.js';

/** Set by `npm run rehearse`. */
const CONTROLS_URL = process.env.MUSTER_REHEARSAL;

export const isRehearsal = CONTROLS_URL !== undefined;

export const controls = new Proxy({} as Controls, {
  get:
    (_, name) =>
    async (...args: unknown[]) => {
      const response = await fetch(`${CONTROLS_URL}/${String(name)}`, {
        method: 'POST',
        body: JSON.stringify(args),
      });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
});

/** The stack in the rehearsal. Unlike the local host it is not fresh: the journeys before have left their tasks. */
export async function joinRehearsal(modelUrl: string): Promise<Host> {
  return {
    ...(await controls.begin(modelUrl)),
    // What Muster allows itself of an account's ten functions.
    busEvents: controls.busEvents,
    log: controls.log,
    killWorkers: controls.kill,
    enqueue: controls.sendTo,
    refuseWritesWith: (refusedText) => controls.disturb({ refusedText }),
    hurry: () => controls.disturb({ isHurried: true }),
    async storeSecret(name, value) {
      await controls.keepSecret(value);
      const environment = { ...(await controls.operatorEnvironment()), [name]: value };
      const { code, stderr } = await (
        await aUser()
      ).muster(['secrets', 'set', name, '--from-env', '--stack', 'Muster'], environment);
      expect(code, stderr).toBe(0);
      await controls.chill();
    },
    async setSandbox(state) {
      await (state === 'down' ? controls.takeDown('sandbox') : controls.bringUp('sandbox'));
      // The API trusts a good probe for a minute.
      await controls.kill('api');
    },
    sweep: () => controls.fireSchedule('sweeper', 0),
    fireSchedulesLater: (laterMs) => controls.fireSchedule('sweeper', laterMs),
    runJanitorLater: (laterMs) => controls.fireSchedule('janitor', laterMs),
    async fetchLater(url, s3ClockAheadMs) {
      await controls.disturb({ s3ClockAheadMs });
      return fetch(url).finally(() => controls.disturb({ s3ClockAheadMs: 0 }));
    },
    close: controls.end,
  };
}
