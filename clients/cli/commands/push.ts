/** Stores a folder or a file of agents, templates or workflows. */
import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { DEFINITION_LIMITS, type Kind } from '../../../shared/definitions/entry.js';
import {
  readDefinitionFile,
  scanFolder,
  SUBFOLDERS,
  type DefinitionFile,
} from '../../../shared/definitions/folder.js';
import { MusterError, type Problem } from '../../../shared/errors.js';
import { MusterClientError } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { sayProblems, sayPushed } from '../definitions/output.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { count } from '../output/format.js';
import { printJson, say } from '../output/terminal.js';

type PushFlags = ClientFlags & { readonly prune?: boolean; readonly dryRun?: boolean };

interface Batch {
  readonly folder: string;
  readonly files: DefinitionFile[];
  /** What was put before each file's path, to tell the server its kind. */
  readonly prefix: string;
  /** What `--prune` may remove. */
  readonly kinds: Kind[];
}

const WORKFLOWS = 'workflows/';

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

function readFolder(folder: string, isWanted: (path: string) => boolean, wanted: string): DefinitionFile[] {
  const paths = [...(scanFolder(folder)?.keys() ?? [])].filter(isWanted);
  if (paths.length === 0)
    throw new MusterError(
      'invalid_input',
      `There is no ${wanted} file in ${folder}. Give a folder of them, or one file.`,
    );
  if (paths.length > DEFINITION_LIMITS.filesAtOnce)
    throw new MusterError(
      'invalid_input',
      `${folder} has ${paths.length} files, and one push takes ${DEFINITION_LIMITS.filesAtOnce}. Split the folder.`,
    );
  return paths.map((file) => readDefinitionFile(folder, file));
}

/** A folder of agents says nothing of the project's workflows, unless it holds some. */
function agentsAt(path: string): Batch {
  const inner = isFile(path) && SUBFOLDERS.find((name) => name === basename(dirname(resolve(path))));
  const folder = inner ? resolve(path, '../..') : isFile(path) ? dirname(path) : path;
  const files = isFile(path)
    ? [readDefinitionFile(folder, `${inner ? `${inner}/` : ''}${basename(path)}`)]
    : readFolder(path, () => true, '.yaml, .json or .md');
  const kinds: Kind[] = files.some((file) => file.path.startsWith(WORKFLOWS)) ? ['workflow'] : [];
  return { folder, files, prefix: '', kinds: ['agent', 'template', ...kinds] };
}

function workflowsAt(path: string): Batch {
  const isWorkflow = (file: string): boolean => /^[^/]+\.(ya?ml|json)$/i.test(file);
  if (isFile(path) && !isWorkflow(basename(path)))
    throw new MusterError(
      'invalid_input',
      `${path} is not named as a workflow is. End its name with .yaml or .json.`,
    );
  const folder = isFile(path) ? dirname(path) : path;
  const files = isFile(path)
    ? [readDefinitionFile(folder, basename(path))]
    : readFolder(path, isWorkflow, '.yaml or .json');
  return {
    folder,
    files: files.map((file) => ({ ...file, path: WORKFLOWS + file.path })),
    prefix: WORKFLOWS,
    kinds: ['workflow'],
  };
}

function send(
  host: Host,
  flags: PushFlags,
  { folder, files, prefix, kinds }: Batch,
  verdict?: string,
): Promise<number> {
  const located = <Each extends Problem>(problems: readonly Each[]): Each[] =>
    problems.map((problem) => ({ ...problem, file: problem.file?.slice(prefix.length) }));
  return withConnection(host, flags, 'look', async ({ client }) => {
    try {
      const result = await client.pushDefinitions({
        files,
        prune: flags.prune && kinds,
        dry_run: flags.dryRun,
      });
      const changes = verdict === undefined ? result.changes : [];
      if (flags.json) await printJson(result);
      else sayPushed({ ...result, changes, warnings: located(result.warnings) }, folder);
      if (flags.dryRun) say(verdict ?? 'That was a dry run, and nothing has changed.');
      else if (result.changes.every(({ outcome }) => outcome === 'unchanged')) say('Nothing has changed.');
      return EXIT.ok;
    } catch (cause) {
      if (!(cause instanceof MusterClientError) || cause.errors.length === 0) throw cause;
      sayProblems(located(cause.errors), folder);
      throw new MusterError('invalid_input', 'Nothing was stored. Mend these, and try again.', { cause });
    }
  });
}

export function pushAgents(host: Host, flags: PushFlags, path: string): Promise<number> {
  return send(host, flags, agentsAt(path));
}

export function pushWorkflows(host: Host, flags: PushFlags, path: string): Promise<number> {
  return send(host, flags, workflowsAt(path));
}

export function validateWorkflows(host: Host, flags: ClientFlags, path: string): Promise<number> {
  const batch = workflowsAt(path);
  return send(
    host,
    { ...flags, dryRun: true },
    batch,
    `Found no fault in ${count(batch.files.length, 'workflow')}.`,
  );
}
