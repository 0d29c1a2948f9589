import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { MusterClientError, type MusterClient, type SignIn } from '../sdk/index.js';
import { say } from './output/terminal.js';

const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** A one-time link to the console, or to one task's page in it. */
export async function consoleLink(client: MusterClient, taskId?: string): Promise<SignIn> {
  const signIn = await client.createSignIn();
  // An opener would as readily start a program or open a file.
  if (!/^https?:\/\//.test(signIn.url))
    throw new MusterClientError('bad_response', 'The sign-in link is not a web address. Check the URL.');
  const url = new URL(signIn.url);
  if (taskId !== undefined) url.pathname += `tasks/${encodeURIComponent(taskId)}`;
  return { ...signIn, url: url.href };
}

/** Starts the program in `BROWSER`, or else the system's opener. No shell sees the link. */
export async function openInBrowser(url: string): Promise<void> {
  const { BROWSER } = process.env;
  const [program, ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? ['xdg-open']);
  // Detached, a browser outlives the Ctrl-C that ends this command.
  const child = spawn(program, [...args, url], { stdio: 'ignore', detached: true });
  child.unref();
  await once(child, 'spawn').then(
    () => say('Opening it in your browser.', 'dim'),
    () => say(`${program} could not be started, so open the link yourself.`, 'yellow'),
  );
}
