import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { promisify } from 'node:util';

interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
}

export interface TreeUsage {
  readonly processes: number;
  readonly memoryBytes: number;
}

/** A process may end between being listed and being read. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

// Reads of /proc are synchronous because they never wait for a disk, and cost a tenth as much.
function linuxPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

function linuxProcess(pid: number): ProcessInfo {
  const stat = orEmpty(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  // The name before these fields may hold spaces and brackets.
  const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { pid, parent: Number(parent), group: Number(group) };
}

/** Leaves out mapped files, or every process would be charged for the same Node binary. */
function linuxMemory(pid: number): number {
  const status = orEmpty(() => readFileSync(`/proc/${pid}/status`, 'latin1'));
  const fields = [...status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB/gm)];
  return fields.reduce((bytes, [, kb]) => bytes + Number(kb) * 1024, 0);
}

function treeOf<Info extends ProcessInfo>(leader: number, all: readonly Info[]): Info[] {
  const tree = new Set(all.filter(({ group }) => group === leader));
  for (const { pid } of tree) {
    for (const child of all.filter(({ parent }) => parent === pid)) tree.add(child);
  }
  return [...tree];
}

async function processesByPs(): Promise<(ProcessInfo & { kb: number })[]> {
  const { stdout } = await promisify(execFile)('/bin/ps', ['-axo', 'pid=,ppid=,pgid=,rss='], { env: {} });
  return stdout
    .trim()
    .split('\n')
    .map((line) => {
      const [pid = 0, parent = 0, group = 0, kb = 0] = line.trim().split(/\s+/).map(Number);
      return { pid, parent, group, kb };
    });
}

export async function listProcesses(): Promise<ProcessInfo[]> {
  return process.platform === 'linux' ? linuxPids().map(linuxProcess) : processesByPs();
}

async function memoryByProcess(leader: number): Promise<number[]> {
  if (process.platform === 'linux')
    return treeOf(leader, await listProcesses()).map(({ pid }) => linuxMemory(pid));
  return treeOf(leader, await processesByPs()).map(({ kb }) => kb * 1024);
}

/** Measures a process group and all its descendants. */
export async function measureTree(leader: number): Promise<TreeUsage> {
  const memory = await memoryByProcess(leader);
  return { processes: memory.length, memoryBytes: memory.reduce((sum, bytes) => sum + bytes, 0) };
}

/** Kills a process, or with a negative id its group, unless it has ended already. */
export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    // macOS answers EPERM for a group of which only zombies are left.
    if (!['ESRCH', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

/** With no PID namespace a daemon outlives its group. It is then known by its working folder. */
export function killProcessesIn(folder: string): Promise<void> {
  for (const pid of process.platform === 'linux' ? linuxPids() : []) {
    if (`${orEmpty(() => readlinkSync(`/proc/${pid}/cwd`))}/`.startsWith(`${folder}/`)) kill(pid);
  }
  return Promise.resolve();
}
