/** A run's own folder. It holds the files, and enough for a later runner to settle the run if this one is killed. */
import { mkdir, mkdtemp, readdir, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { claimSchema, finishRequestSchema, type Claim } from '../../../shared/runners/protocol.js';
import { killProcessesIn } from '../../../shared/sandbox/process-tree.js';

const PREFIX = 'run-';

const noteSchema = z.object({
  v: z.literal(1),
  owner: z.int(),
  claim: claimSchema,
  /** What to tell the deployment, as things stand. */
  report: finishRequestSchema.omit({ token: true }),
});

type Note = z.infer<typeof noteSchema>;

export type Report = Note['report'];

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export class RunFolder {
  /** Where the program works. */
  readonly files: string;

  private constructor(
    private readonly root: string,
    readonly claim: Claim,
    public report: Report,
  ) {
    this.files = join(root, 'files');
  }

  static async create(home: string, claim: Claim, report: Report): Promise<RunFolder> {
    await mkdir(home, { recursive: true, mode: 0o700 });
    const folder = new RunFolder(await mkdtemp(join(await realpath(home), PREFIX)), claim, report);
    await folder.save(report);
    await mkdir(folder.files);
    return folder;
  }

  /** Those of runners that have died, with whatever still ran in them killed. Call it before making any. */
  static async abandoned(home: string): Promise<RunFolder[]> {
    const names = await readdir(home).catch(() => []);
    const folders: RunFolder[] = [];
    for (const name of names.filter((entry) => entry.startsWith(PREFIX))) {
      const root = await realpath(join(home, name));
      const note = await readFile(join(root, 'run.json'), 'utf8')
        .then((text) => noteSchema.parse(JSON.parse(text)))
        .catch(() => undefined);
      // In a container, each runner may be given the same process id as the last.
      if (!note || (note.owner !== process.pid && isAlive(note.owner))) continue;
      const folder = new RunFolder(root, note.claim, note.report);
      await killProcessesIn(folder.files);
      folders.push(folder);
    }
    return folders;
  }

  async save(report: Report, result?: Uint8Array): Promise<void> {
    if (result) await writeFile(join(this.root, 'result.json'), result, { flush: true });
    const note: Note = { v: 1, owner: process.pid, claim: this.claim, report };
    await writeFile(join(this.root, 'run.json.new'), JSON.stringify(note), { flush: true });
    await rename(join(this.root, 'run.json.new'), join(this.root, 'run.json'));
    this.report = report;
  }

  async result(): Promise<Uint8Array<ArrayBuffer>> {
    return new Uint8Array(await readFile(join(this.root, 'result.json')));
  }

  remove(): Promise<void> {
    return rm(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}
