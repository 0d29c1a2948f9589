/** A program and all that it starts, none of which may outlive the run, or the runner. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { kill, killProcessesIn, listProcesses } from '../../../shared/sandbox/process-tree.js';

const TRACK_MS = 250;
const GRACE_MS = 2_000;

/** Reads lines of process, parent and group, and prints the other groups that descend from `root`, as `kill` takes them. */
const DESCENDANTS = `
{ parent[$1] = $2; group[$1] = $3 }
END {
  for (pid in group) {
    for (up = pid + 0; up > 1 && up != root; up = parent[up]) {}
    if (up == root && group[pid] != root) print -group[pid]
  }
}`;

/**
 * Leaves a guard beside the program. The runner tells it, down a pipe, which other groups the family has. The pipe
 * closes when the runner dies, even by SIGKILL, and the guard then kills those groups, any that are newer, and its own.
 */
const GUARDED = `
(
  trap '' INT TERM
  while read -r line; do known=$line; done <&3
  newer=$(ps -A -o pid= -o ppid= -o pgid= | awk -v root=$$ '${DESCENDANTS}')
  kill -s KILL -- $known $newer 0
) >/dev/null 2>&1 &
exec "$@" 3<&-`;

export class ProcessFamily {
  readonly child: ChildProcessWithoutNullStreams;
  /** Its exit code, or the signal that ended it. */
  readonly exited: Promise<number | string>;
  readonly #folder: string;
  readonly #tracker: NodeJS.Timeout;
  /** These programs start each command in a group of its own. */
  #groups: ReadonlySet<number>;

  constructor(words: readonly string[], folder: string, env: NodeJS.ProcessEnv) {
    const stdio = ['pipe', 'pipe', 'pipe', 'pipe'] as const;
    const options = { cwd: folder, env, detached: true, stdio: [...stdio] };
    const child = (this.child = spawn('/bin/sh', ['-c', GUARDED, 'sh', ...words], options));
    this.exited = new Promise((resolve) => {
      child.once('exit', (code, signal) => resolve(code ?? signal ?? ''));
      child.once('error', (error) => resolve(error.message));
    });
    // A program need not read all of its prompt.
    for (const stream of child.stdio) stream?.on('error', () => undefined);
    this.#folder = folder;
    this.#groups = new Set(child.pid === undefined ? [] : [child.pid]);
    this.#tracker = setInterval(() => void this.#track().catch(() => undefined), TRACK_MS);
  }

  /** Asks the program to end, and then kills whatever is left. */
  async end(): Promise<void> {
    try {
      // Once a parent has gone, nothing shows whose its children were.
      await this.#track();
      this.child.kill('SIGTERM');
      await Promise.race([this.exited, sleep(GRACE_MS, undefined, { ref: false })]);
      await this.#track();
    } finally {
      clearInterval(this.#tracker);
      for (const group of this.#groups) kill(-group);
      await killProcessesIn(this.#folder);
      await this.exited;
    }
  }

  /** A group that has emptied is forgotten, since its number may be given out again. */
  async #track(): Promise<void> {
    const all = await listProcesses();
    const members = new Set(all.filter(({ group }) => this.#groups.has(group)));
    for (const member of members) {
      for (const other of all)
        if (other.parent === member.pid || other.group === member.group) members.add(other);
    }
    this.#groups = new Set([...members].map(({ group }) => group));
    const others = [...this.#groups].filter((group) => group !== this.child.pid);
    (this.child.stdio[3] as Writable | undefined)?.write(`${others.map((group) => -group).join(' ')}\n`);
  }
}
