import { createRequire } from 'node:module';
import { join } from 'node:path';

/** Found through the package's own name, which works from the sources and from the bundled command alike. */
export function consoleFolder(): string {
  return join(createRequire(import.meta.url).resolve('muster-agents/package.json'), '../dist/console');
}
