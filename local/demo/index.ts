import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { startServer, type LocalServer, type ServerOptions } from '../server.js';
import { createReplay, repliesSchema } from './replay.js';

export interface Demo {
  readonly goal: string;
  /** The user's test, and the command that runs it. */
  readonly testFile: string;
  readonly check: string;
  /** Starts a server that is real in everything but its model. */
  readonly startServer: (options: ServerOptions) => Promise<LocalServer>;
}

/** Long enough for the eye to see two subtasks run side by side. */
const REPLY_DELAY_MS = 200;

export async function loadDemo(): Promise<Demo> {
  const root = dirname(createRequire(import.meta.url).resolve('muster-agents/package.json'));
  const script = await readFile(new URL('replies.yaml', import.meta.url), 'utf8');
  const models = createReplay(repliesSchema.parse(parse(script)), REPLY_DELAY_MS);
  return {
    goal: 'Write slugify.mjs beside its test, exporting slugify(text), and a short README.md',
    testFile: join(root, 'examples', 'slugify', 'slugify.test.mjs'),
    check: 'node --test',
    startServer: (options) => startServer({ ...options, models }),
  };
}
