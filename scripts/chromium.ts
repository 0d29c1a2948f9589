/** Finds and starts the machine's own Chromium, for the console's tests and benchmark. Nothing downloads a browser. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
export const NO_CHROMIUM = 'Chromium is not on the PATH. Install it, or set CHROMIUM to its path.';

export function findChromium({ CHROMIUM, PATH = '' } = process.env): string | undefined {
  const onPath = PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return (CHROMIUM === undefined ? onPath : [CHROMIUM]).find((path) => existsSync(path));
}

export async function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  const { chromium } = await import('playwright-core');
  return chromium.launch({
    executablePath,
    // No name resolves, so neither a page nor the browser itself can reach beyond this machine.
    args: [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      '--disable-quic',
      '--disable-gpu',
      '--disable-sync',
    ],
  });
}
