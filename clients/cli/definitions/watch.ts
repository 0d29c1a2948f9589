import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { scanFolder } from '../../../shared/definitions/folder.js';
import { messageOf } from '../../../shared/errors.js';
import { MusterClient } from '../../sdk/index.js';
import { oneLine, say } from '../output/terminal.js';
import { recall, remember } from './memory.js';

const POLL_MS = 250;
const RETRY_MS = 5_000;
/** A large folder is looked at less often, so that looking takes at most a hundredth of the time. */
const REST_FACTOR = 100;

export interface Watch {
  readonly folder: string;
  readonly dataDir: string;
  readonly url: string;
  readonly apiKey: string;
}

/**
 * Keeps the default project's definitions in line with a folder, through the API, until the signal aborts. It polls,
 * since file events are lost on network and container mounts. A folder that is missing changes nothing.
 */
export async function watchDefinitions(
  { folder, dataDir, ...server }: Watch,
  signal: AbortSignal,
): Promise<void> {
  const files = await recall(dataDir, folder);
  let applied: unknown = new Map([...files].map(([path, { stamp }]) => [path, stamp]));
  let seen: ReturnType<typeof scanFolder>;
  for (let waitMs = POLL_MS; await sleep(waitMs, true, { signal }).catch(() => false);) {
    try {
      const startedMs = performance.now();
      const stamps = scanFolder(folder);
      waitMs = Math.max(POLL_MS, (performance.now() - startedMs) * REST_FACTOR);
      // An editor may save by deleting a file and writing it again, so a change counts once it has stood still.
      const isStill = isDeepStrictEqual(stamps, seen);
      seen = stamps;
      if (!stamps || !isStill || isDeepStrictEqual(stamps, applied)) continue;
      const { FolderSync } = await import('./sync.js');
      await new FolderSync(new MusterClient(server), folder, files).apply(stamps);
      await remember(dataDir, folder, files);
      applied = stamps;
    } catch (error) {
      if (!signal.aborted)
        say(`Could not store the agents of ${folder}: ${oneLine(messageOf(error))}`, 'yellow');
      waitMs = RETRY_MS;
    }
  }
}
