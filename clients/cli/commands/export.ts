import {
  appendFileSync,
  existsSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { MusterError } from '../../../shared/errors.js';
import type { MusterClient, TrainingQuery } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import { interruption } from '../exit.js';
import type { Host } from '../host.js';
import { count } from '../output/format.js';
import { requireWritable } from '../output/package-file.js';
import { printOutput, say } from '../output/terminal.js';
import { withClient } from './report.js';

interface ExportFlags extends ClientFlags {
  readonly out?: string;
  readonly agent?: string;
  readonly since?: string;
  readonly released?: true;
  readonly metadata: boolean;
}

type Write = (text: string) => Promise<void> | void;

/** Resolves to a sentence about what it wrote. One page is held at a time. */
async function copyPages(
  client: MusterClient,
  query: TrainingQuery,
  hasMetadata: boolean,
  write: Write,
): Promise<string> {
  const signal = interruption();
  let [examples, redactions, skipped] = [0, 0, 0];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await client.listTrainingExamples({ ...query, cursor, limit: 200 }, { signal });
    for (const { metadata, ...conversation } of page.items) {
      await write(`${JSON.stringify(hasMetadata ? { ...conversation, metadata } : conversation)}\n`);
      redactions += metadata.redactions;
    }
    examples += page.items.length;
    skipped += page.skipped;
    cursor = page.next_cursor;
  }
  const leftOut = skipped > 0 ? ` Left out ${skipped}, as too large or not to be had exactly.` : '';
  return `Exported ${count(examples, 'example')}, with ${count(redactions, 'secret')} redacted.${leftOut}`;
}

/** A file takes its name only when it is whole, so an export that is cut off cannot pass for one, or spoil the last. */
async function intoFile(out: string, fill: (write: Write) => Promise<string>): Promise<string> {
  const target = existsSync(out) ? realpathSync(out) : out;
  const partial = `${target}.${process.pid}.partial`;
  writeFileSync(partial, '', { mode: 0o600 });
  try {
    const summary = await fill((text) => appendFileSync(partial, text));
    renameSync(partial, target);
    return summary;
  } finally {
    rmSync(partial, { force: true });
  }
}

export function exportTraining(host: Host, flags: ExportFlags, task_id?: string): Promise<number> {
  const { out, agent, since, released, metadata } = flags;
  if (out !== undefined && existsSync(out) && !statSync(out).isFile())
    throw new MusterError(
      'invalid_input',
      `--out ${out} is not a file. Name one, or drop --out to use stdout.`,
    );
  requireWritable(out);
  return withClient(host, flags, async (client) => {
    const fill = (write: Write) => copyPages(client, { task_id, agent, since, released }, metadata, write);
    say(await (out === undefined ? fill(printOutput) : intoFile(out, fill)));
  });
}
