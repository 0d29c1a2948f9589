import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

let bundled: Promise<string> | undefined;

async function write(): Promise<string> {
  const workflowsPath = join(import.meta.dirname, 'temporal-workflow.ts');
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
  const folder = mkdtempSync(join(tmpdir(), 'muster-peers-bundle-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const path = join(folder, 'workflow.js');
  writeFileSync(path, code);
  return path;
}

/** The path of the workflow's code. It is bundled once and ahead of time, as in production. */
export function bundle(): Promise<string> {
  return (bundled ??= write());
}
