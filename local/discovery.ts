/** How a command finds the local servers that are running: each leaves a private note in the home folder. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';

const noteSchema = z.object({
  version: z.literal(1),
  url: z.url(),
  api_key: z.string(),
  data_dir: z.string(),
  /** True for the server inside a command such as `muster run`, which stops when that command ends. */
  transient: z.boolean(),
  pid: z.int().positive(),
  /** Tells the process from a later one that was given the same id. */
  birth: z.string(),
  started_at: z.iso.datetime(),
});

type Note = z.infer<typeof noteSchema>;

export type RunningServer = Pick<Note, 'url' | 'api_key' | 'data_dir' | 'transient'>;

const notesFolder = (): string => join(homedir(), '.muster', 'servers');

/** Leaves this process's note. Call the returned function, which removes it, before giving up the port. */
export function announceServer(server: RunningServer): () => void {
  const folder = notesFolder();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const [path, note] of readNotes()) if (!isLive(note)) rmSync(path, { force: true });

  const { pid } = process;
  const started_at = new Date().toISOString();
  const note: Note = { version: 1, ...server, pid, birth: birthOf(pid) ?? '', started_at };
  const path = join(folder, `${pid}.json`);
  writeFileSync(path, JSON.stringify(note), { mode: 0o600 });
  return () => rmSync(path, { force: true });
}

/** Newest first. A note counts only while its writer lives, for any program may have the port after that. */
export function findServers(): RunningServer[] {
  return [...readNotes().values()].filter(isLive).sort((a, b) => b.started_at.localeCompare(a.started_at));
}

function readNotes(): Map<string, Note> {
  const folder = notesFolder();
  const notes = new Map<string, Note>();
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const path = join(folder, name);
    try {
      notes.set(path, noteSchema.parse(JSON.parse(readFileSync(path, 'utf8'))));
    } catch {
      // It is half written, has just been removed, or is another release's.
    }
  }
  return notes;
}

function isLive({ pid, birth }: Note): boolean {
  return birthOf(pid) === birth;
}

/** When the process started, in the system's own terms, or undefined if it has ended. */
function birthOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
    if (process.platform === 'win32') return 'unknown';
    const [state = '', ...birth] = process.platform === 'linux' ? askProc(pid) : askPs(pid);
    // A zombie keeps its id, but has closed its port.
    return state.startsWith('Z') ? undefined : birth.join(' ');
  } catch {
    return undefined;
  }
}

function askProc(pid: number): (string | undefined)[] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The fields that follow the name, which may itself hold spaces. The twentieth is in ticks since boot.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const bootId = '/proc/sys/kernel/random/boot_id';
  return [fields[0], fields[19], existsSync(bootId) ? readFileSync(bootId, 'utf8').trim() : ''];
}

function askPs(pid: number): string[] {
  const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' } } as const;
  return execFileSync('/bin/ps', ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)], options)
    .trim()
    .split(/\s+/);
}
