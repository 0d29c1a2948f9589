import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { quote } from '../../../shared/checks/shell.js';
import { MusterError } from '../../../shared/errors.js';
import { readSettings, type ClientFlags } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import type { BackupJob, BackupSummary, Host } from '../host.js';
import { dataDirOf, isSpareFolder } from '../local-server.js';
import { count, shorten } from '../output/format.js';
import { print, printJson, say } from '../output/terminal.js';

function jobOf({ data }: ClientFlags, file: string): BackupJob {
  const dataDir = dataDirOf(data, readSettings());
  return { dataDir, file: resolve(file), signal: interruption() };
}

export async function backup(host: Host, flags: ClientFlags, file: string): Promise<number> {
  const job = jobOf(flags, file);
  const summary = await host.backUp(job);

  await report(
    flags,
    job,
    summary,
    `Saved ${count(summary.tasks, 'task')} from ${job.dataDir} as ${job.file}`,
  );
  const spares = readdirSync(job.dataDir).filter(isSpareFolder);
  if (spares.length > 0) {
    say(`Not included: ${spares.join(', ')}. Each is a data folder, to back up with --data.`, 'yellow');
  }
  // The backup is the best there can be, but a scheduled job should not pass over the damage.
  return summary.lost_blobs.length > 0 ? EXIT.failed : EXIT.ok;
}

export async function restore(host: Host, flags: ClientFlags, file: string): Promise<number> {
  const job = jobOf(flags, file);
  const owner = (await host.findServers()).find(({ data_dir }) => data_dir === job.dataDir);
  if (owner) {
    const remedy = 'Restore into a new folder with --data.';
    throw new MusterError(
      'folder_in_use',
      `${job.dataDir} is in use by the server at ${owner.url}. ${remedy}`,
    );
  }
  const summary = await host.restore(job);

  const { tasks, created_at } = summary;
  await report(
    flags,
    job,
    summary,
    `Restored ${count(tasks, 'task')}, as of ${created_at}, into ${job.dataDir}`,
  );
  say(`Unfinished tasks go on once it is served: muster serve --data ${quote(job.dataDir)}`);
  return EXIT.ok;
}

async function report(
  { json }: ClientFlags,
  { dataDir, file }: BackupJob,
  summary: BackupSummary,
  sentence: string,
): Promise<void> {
  await (json ? printJson({ file, data_dir: dataDir, ...summary }) : print(sentence));
  const { lost_blobs: lost } = summary;
  if (lost.length === 0) return;
  const names = `${count(lost.length, 'large file')}, which the backup lacks too: ${shorten(lost.join(', '), 300)}`;
  say(`The data folder had lost ${names}. An earlier backup may have them.`, 'yellow');
}
