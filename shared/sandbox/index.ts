import type { CheckRunner } from '../ports/checks.js';
import { removeAbandonedFolders } from './folder.js';
import { detectIsolation, type Isolation } from './isolation.js';
import type { SandboxSettings } from './settings.js';
import { Slots, slotsForMachine } from './slots.js';

/** Runs checks on this machine. It costs nothing until the first one, which finds the isolation to use. */
export function createCheckRunner(settings: SandboxSettings): CheckRunner {
  const slots = new Slots(settings.concurrency ?? slotsForMachine(settings.memoryMb));
  let detected: Promise<Isolation> | undefined;

  async function prepare(): Promise<Isolation> {
    try {
      const isolation = await detectIsolation(settings.isolation);
      await removeAbandonedFolders();
      return isolation;
    } catch (error) {
      // The user may install what is missing, and retry without a restart.
      detected = undefined;
      throw error;
    }
  }

  return {
    run: (request, signal) =>
      slots.use(signal, async () => {
        // Imported late, since the parsers behind it would slow every start of the server.
        const [isolation, { runCheck }] = await Promise.all([
          (detected ??= prepare()),
          import('./run-check.js'),
        ]);
        return runCheck(request, isolation, settings, signal);
      }),
  };
}
