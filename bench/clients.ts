/** What the clients cost before they do anything. See docs/performance.md. */
import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { median, show } from './figures.js';
import { bundleSdk, SDK_LIMIT_BYTES } from './sdk-bundle.js';

const RUNS = 31;
const HELP_TARGET_MS = 150;

function timeNode(...args: string[]): number {
  const startedMs = performance.now();
  execFileSync(process.execPath, args);
  return performance.now() - startedMs;
}

// They take turns, so that both meet the same machine.
const pairs = Array.from({ length: RUNS }, () => ({
  bare: timeNode('-e', ''),
  help: timeNode('dist/bin/muster.js', '--help'),
}));
const [bareMs, helpMs] = [median(pairs.map(({ bare }) => bare)), median(pairs.map(({ help }) => help))];
const note = `${helpMs.toFixed(0)} against ${bareMs.toFixed(0)}`;
show('muster --help, over bare Node', helpMs - bareMs, 'ms', note, HELP_TARGET_MS);

const { code } = await bundleSdk();
const compressed = `${(gzipSync(code).length / 1_000).toFixed(1)} compressed`;
show('The SDK, minified', Buffer.byteLength(code) / 1_000, 'KB', compressed, SDK_LIMIT_BYTES / 1_000);
