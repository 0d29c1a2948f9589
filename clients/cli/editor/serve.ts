/** `muster editor serve`: MCP on stdin and stdout. All else that it has to say goes to stderr. */
import { inspect } from 'node:util';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createEditorServer } from '../../../shared/editor/server.js';
import { commonTools } from '../../../shared/editor/tools/index.js';
import type { MusterClient } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import type { Host } from '../host.js';
import { oneLine, say } from '../output/terminal.js';
import { Deployment } from './deployment.js';
import { savePackage, submitFolder } from './local-tools.js';
import { realPathOf } from './root.js';

/** Clients commonly give up on a call after a minute. */
const MAX_WAIT_SECONDS = 45;

function hangUp(): Promise<void> {
  return new Promise((resolve) => {
    // The transport pauses stdin when it gives up, as it does on a message that is too large.
    for (const event of ['end', 'close', 'pause']) process.stdin.once(event, resolve);
    process.stdout.once('error', () => resolve());
    interruption().addEventListener('abort', () => resolve());
  });
}

export async function serve(host: Host, flags: ClientFlags & { readonly root?: string }): Promise<number> {
  const root = realPathOf(flags.root ?? '.');
  const deployment = new Deployment(host, flags);
  if (process.stdin.isTTY) say('This is for an editor to run. To set one up: muster editor settings --help');

  const ended = hangUp();
  const session = serveStdio(
    () =>
      createEditorServer<MusterClient>({
        tools: [submitFolder(root), ...commonTools(MAX_WAIT_SECONDS), savePackage(root)],
        withApi: (use) => deployment.use(use),
        onFault: (error) => say(inspect(error), 'red'),
      }),
    { onerror: ({ message }) => say(oneLine(message), 'red') },
  );
  await ended;
  await session.close();
  await deployment.close();
  return EXIT.ok;
}
