/** A repository's files and an issue's text, as what a task starts from. */
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { forEachAtOnce } from '../../concurrency.js';
import { LIMITS } from '../../domain/limits.js';
import { AdapterError, type Connection, type Input, type InputFile } from '../adapter.js';
import { ifMissing, openRepository, type Repository } from './client.js';
import { chooseRepository, originOf, type ReadOptions, type Settings } from './options.js';
import { blobIdOf, isFile, MODES, readTree } from './tree.js';

/** No more of an issue than this reaches a prompt, so no further page is asked for. */
const MAX_ISSUE_CHARACTERS = 40_000;
const MAX_SINGLE_BLOBS = 500;
const BLOBS_AT_ONCE = 8;
const USE_A_CLONE = 'Clone it, and give the folder with `muster run --repo`.';

interface Post {
  readonly user: { readonly login: string } | null;
  readonly author_association?: string;
  readonly body?: string | null;
}

function describePost(what: string, { user, author_association = 'NONE', body }: Post): string {
  return `${what} by ${user?.login ?? 'a deleted user'} (${author_association.toLowerCase()}):\n${body ?? ''}`;
}

async function readIssue({ github, at, fullName }: Repository, issue_number: number): Promise<string> {
  const { data: issue } = await github
    .request('GET /repos/{owner}/{repo}/issues/{issue_number}', { ...at, issue_number })
    .catch(ifMissing(`${fullName} has no issue ${issue_number}.`, 'Check its number.'));
  if (issue.pull_request)
    throw new AdapterError(`${issue_number} is a pull request of ${fullName}.`, {
      remedy: 'Give its branch as the option ref.',
    });

  let text = `${issue.title}\n\n${describePost('Opened', issue)}`;
  const query = { ...at, issue_number, per_page: 100 };
  for await (const { data } of github.paginate.iterator(
    'GET /repos/{owner}/{repo}/issues/{issue_number}/comments',
    query,
  )) {
    text += data.map((comment) => `\n\n${describePost('Comment', comment)}`).join('');
    if (text.length > MAX_ISSUE_CHARACTERS) break;
  }
  return text;
}

/** The contents of the commit's archive, by their ids. */
async function readArchive({ github, at, fullName }: Repository, ref: string): Promise<Map<string, Buffer>> {
  const request = { parseSuccessResponseBody: false };
  const { data } = await github.request('GET /repos/{owner}/{repo}/tarball/{ref}', { ...at, ref, request });
  const tar = extract();
  const blobs = new Map<string, Buffer>();
  async function takeAll(): Promise<void> {
    let bytes = 0;
    for await (const entry of tar) {
      if ((bytes += entry.header.size) > LIMITS.sourceBytes)
        throw new AdapterError(`${fullName} has more than ${LIMITS.sourceBytes} bytes.`, {
          remedy: USE_A_CLONE,
        });
      const chunks: Buffer[] = [];
      for await (const chunk of entry) chunks.push(chunk as Buffer);
      const content = Buffer.concat(chunks);
      blobs.set(blobIdOf(content), content);
    }
  }
  await Promise.all([takeAll(), pipeline(data as AsyncIterable<Uint8Array>, createGunzip(), tar)]);
  return blobs;
}

/** An archive leaves out or rewrites what `.gitattributes` tells it to. So the tree says what there is, and the rest is fetched. */
async function readFiles(
  repository: Repository,
  ref: string,
): Promise<Pick<Input, 'files' | 'commit' | 'omitted'>> {
  const { github, at, fullName } = repository;
  const { data } = await github
    .request('GET /repos/{owner}/{repo}/commits/{ref}', { ...at, ref, per_page: 1 })
    .catch(
      ifMissing(
        `${fullName} has no commit ${JSON.stringify(ref)}.`,
        'Give a branch, a tag or a commit that has been pushed.',
      ),
    );
  const entries = [...(await readTree(repository, data.commit.tree.sha))];
  const wanted = entries.filter(([, entry]) => isFile(entry));
  const blobs = await readArchive(repository, data.sha);

  const missing = new Set(wanted.map(([, { sha }]) => sha).filter((sha) => !blobs.has(sha)));
  if (missing.size > MAX_SINGLE_BLOBS)
    throw new AdapterError(`The archive of ${fullName} lacks ${missing.size} of its files.`, {
      remedy: USE_A_CLONE,
    });
  await forEachAtOnce(missing, BLOBS_AT_ONCE, async (file_sha) => {
    const blob = await github.request('GET /repos/{owner}/{repo}/git/blobs/{file_sha}', { ...at, file_sha });
    blobs.set(file_sha, Buffer.from(blob.data.content, 'base64'));
  });
  const files = wanted.flatMap(([path, { sha, mode }]): InputFile[] => {
    const content = blobs.get(sha);
    return content ? [{ path, content, executable: mode === MODES.executable }] : [];
  });
  return {
    commit: data.sha,
    files,
    omitted: entries.filter(([, entry]) => !isFile(entry)).map(([path]) => path),
  };
}

export async function read(
  connection: Connection<Settings>,
  options: ReadOptions,
  { wantsFiles }: { wantsFiles: boolean },
): Promise<Input> {
  const { repository: named, issue, ref } = originOf(options);
  const repository = await openRepository(connection, chooseRepository(connection.settings, named));
  const [text, files] = await Promise.all([
    issue === undefined ? undefined : readIssue(repository, issue),
    wantsFiles && options.files ? readFiles(repository, ref ?? repository.defaultBranch) : undefined,
  ]);
  // Even the issue's title is a stranger's text, so it stays out of the goal's own words.
  return { ...files, ...(text && { goal: `Resolve issue ${issue ?? ''} of ${repository.fullName}`, text }) };
}
