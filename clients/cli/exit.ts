import { constants } from 'node:os';

export const EXIT = { ok: 0, failed: 1, badInput: 2, waiting: 3, refused: 4 } as const;

/** How long a command may take to stop in good order. Nothing acknowledged is lost if it is cut short. */
const GRACE_MS = 10_000;

let interrupted: AbortController | undefined;

/**
 * Aborts on SIGINT or SIGTERM, with the exit code as its reason. From the first call on, those signals no
 * longer end the process at once. A repeat is ignored, because npm forwards a Ctrl-C that we also receive.
 */
export function interruption(): AbortSignal {
  if (interrupted) return interrupted.signal;
  const controller = (interrupted = new AbortController());
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      const exitCode = 128 + constants.signals[name];
      controller.abort(exitCode);
      setTimeout(() => process.exit(exitCode), GRACE_MS).unref();
    });
  }
  return controller.signal;
}
