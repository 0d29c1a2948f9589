/** What a publisher is given: the released files, and only once they are shown to be those that the gate passed. */
import { unzipSync } from 'fflate';
import type { AgentContext } from '../agents/context.js';
import { suppliedVersions } from '../agents/project-checks.js';
import { decodeFile } from '../text-file.js';
import { objectionTo } from '../domain/evidence.js';
import { titleOf } from '../domain/gate.js';
import { MusterError } from '../errors.js';
import { MANIFEST_PATH, manifestSchema, type Manifest } from '../packages/manifest.js';
import { readBytes, visitFiles, type FileVersion } from '../workspace/files.js';
import { changedPaths, hashOfFiles, sortedByPath } from '../workspace/workspace.js';
import type { FileChange, Publication, PublishedFile } from './adapter.js';
import { AdapterError } from './errors.js';

export type Released = Omit<Publication, 'key' | 'options' | 'step'>;

const MAX_PATHS_NAMED = 10;

async function provenManifest(
  { execution: { contents, dispatch }, copy }: AgentContext,
  sha256: string,
): Promise<Manifest> {
  const zip = unzipSync(await contents.get(sha256), { filter: ({ name }) => name === MANIFEST_PATH });
  const manifest = manifestSchema.parse(JSON.parse(new TextDecoder().decode(zip[MANIFEST_PATH])));
  const files_sha256 = hashOfFiles(copy.files);
  const objection =
    !dispatch.release || files_sha256 !== manifest.files_sha256
      ? 'they are not those of the package'
      : objectionTo(files_sha256, dispatch.release);
  if (objection) throw new MusterError('agent_failed', `The files cannot be published: ${objection}.`);
  return manifest;
}

function onlyDocument(changes: readonly FileChange[]): PublishedFile {
  const written = changes.flatMap(({ path, after }) =>
    after && /\.(md|markdown)$/i.test(path) ? after : [],
  );
  const [only, ...others] = written;
  if (only && others.length === 0) return only;
  const paths = written.slice(0, MAX_PATHS_NAMED).map(({ path }) => path);
  throw new AdapterError(
    only ? `The task wrote several Markdown files: ${paths.join(', ')}.` : 'The task wrote no Markdown file.',
    { remedy: 'Publish it again, with options that name the file.' },
  );
}

export async function releasedBy(
  context: AgentContext,
  { package_sha256, schedule, firing }: NonNullable<AgentContext['execution']['dispatch']['publication']>,
): Promise<Released> {
  const { execution, copy } = context;
  const { contents, dispatch } = execution;
  const manifest = await provenManifest(context, package_sha256);
  const fileOf = (path: string, file: FileVersion): PublishedFile => ({
    path,
    bytes: file.bytes,
    executable: file.executable,
    read: () => readBytes(contents, file),
  });
  const sideOf = (path: string, file: FileVersion | undefined): PublishedFile | null =>
    file ? fileOf(path, file) : null;
  const supplied = await suppliedVersions(context);
  const changes = changedPaths(supplied, copy.files).map((path) => ({
    path,
    before: sideOf(path, supplied.get(path)),
    after: sideOf(path, copy.files.get(path)),
  }));

  return {
    task: {
      id: execution.task.task_id,
      title: dispatch.earlier?.title ?? titleOf(dispatch.goal),
      goal: dispatch.goal,
      schedule,
      firing: firing ?? null,
      input: dispatch.read ?? null,
    },
    manifest,
    files: sortedByPath(copy.files).map(([path, file]) => fileOf(path, file)),
    change: {
      commit: dispatch.source?.commit ?? null,
      files: changes,
      eachGiven: (visit) =>
        visitFiles(contents, supplied, ({ path, bytes, executable }) =>
          visit({ path, content: bytes, executable }),
        ),
    },
    async document(path) {
      const file = path === undefined ? onlyDocument(changes) : sideOf(path, copy.files.get(path));
      const text = file && decodeFile(await file.read())?.text;
      if (typeof text === 'string') return text;
      throw new AdapterError(`The package has no text file ${JSON.stringify(path ?? file?.path)}.`);
    },
  };
}
