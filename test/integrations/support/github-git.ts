/** GitHub's routes for git's own objects, answered by a real repository. */
import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { RawReply } from '../../support/model-server.js';

export type Route = [pattern: RegExp, answer: (match: string[], body: any, url: URL) => RawReply];

export const reply = (json: unknown, status = 200): RawReply => ({ status, json });
export const refuse = (status: number, message: string, more = {}) => reply({ message, ...more }, status);

/** GitHub documents neither. Its users report failures from about these sizes on. */
const MAX_TREE_REQUEST_BYTES = 2_500_000;
const MAX_BLOB_REQUEST_BYTES = 50_000_000;

export function gitIn(root: string) {
  const identity = {
    GIT_AUTHOR_NAME: 'Bot',
    GIT_AUTHOR_EMAIL: 'bot@example.com',
    GIT_COMMITTER_NAME: 'Bot',
    GIT_COMMITTER_EMAIL: 'bot@example.com',
  };
  const env = {
    ...identity,
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_INDEX_FILE: join(root, '.git/api-index'),
  };
  const bytes = (args: string[], input?: string | Buffer) =>
    execFileSync('git', args, { cwd: root, env, input, stdio: 'pipe', maxBuffer: 2 ** 28 });
  const text = (args: string[], input?: string | Buffer) => bytes(args, input).toString().trim();
  function find(revision: string): string | undefined {
    try {
      return text([
        'rev-parse',
        '--verify',
        '--quiet',
        revision.includes(':') ? revision : `${revision}^{object}`,
      ]);
    } catch {
      return undefined;
    }
  }
  return { bytes, text, find };
}

export function gitRoutes({ bytes, text, find }: ReturnType<typeof gitIn>): Route[] {
  const store = (content: string | Buffer) => text(['hash-object', '-w', '--stdin'], content);
  const treeOf = (commit: string) => ({ sha: find(`${commit}^{tree}`) });
  const found = (sha: string | undefined, json: () => object) =>
    sha ? reply(json()) : refuse(404, 'Not Found');

  function createTree(body: any): RawReply {
    if (JSON.stringify(body).length > MAX_TREE_REQUEST_BYTES)
      return refuse(
        422,
        "Sorry, your request timed out. It's likely that your input was too large to process.",
      );
    text(['read-tree', body.base_tree]);
    const lines: string[] = [];
    for (const { path, mode, sha, content } of body.tree) {
      if ((sha === undefined) === (content === undefined))
        return refuse(422, 'Must supply either tree.sha or tree.content.');
      if (sha === null && !find(`${body.base_tree}:${path}`)) return refuse(422, 'GitRPC::BadObjectState');
      lines.push(sha === null ? `0 ${'0'.repeat(40)}\t${path}` : `${mode} ${sha ?? store(content)}\t${path}`);
    }
    text(['update-index', '-z', '--index-info'], `${lines.join('\0')}\0`);
    return reply({ sha: text(['write-tree']) }, 201);
  }

  function listTree(sha: string, isRecursive: boolean) {
    const lines = text(['ls-tree', '-z', ...(isRecursive ? ['-r', '-t'] : []), sha])
      .split('\0')
      .filter(Boolean);
    return lines.map((line) => ({
      .../^(?<mode>\d+) (?<type>\w+) (?<sha>\w+)\t(?<path>.*)$/s.exec(line)!.groups,
    }));
  }

  function compare(base: string, head: string) {
    const [behind_by, ahead_by] = text(['rev-list', '--left-right', '--count', `${base}...${head}`])
      .split('\t')
      .map(Number);
    return { behind_by, ahead_by };
  }

  return [
    [
      /^GET \/commits\/(.+)/,
      ([ref = '']) =>
        find(ref)
          ? reply({ sha: find(ref), commit: { tree: treeOf(ref) } })
          : refuse(422, `No commit found for SHA: ${ref}`),
    ],
    [
      /^GET \/compare\/(.+)\.\.\.(.+)/,
      ([base = '', head = '']) => found(find(base) && find(head), () => compare(base, head)),
    ],
    [/^GET \/git\/commits\/(\w+)/, ([sha = '']) => found(find(sha), () => ({ sha, tree: treeOf(sha) }))],
    [
      /^GET \/git\/trees\/(\w+)/,
      ([sha = ''], _, url) =>
        reply({ sha, truncated: false, tree: listTree(sha, url.searchParams.has('recursive')) }),
    ],
    [
      /^GET \/git\/blobs\/(\w+)/,
      ([sha = '']) =>
        reply({
          encoding: 'base64',
          content: bytes(['cat-file', 'blob', sha]).toString('base64').replace(/.{60}/g, '$&\n'),
        }),
    ],
    [
      /^GET \/git\/ref\/(.+)/,
      ([ref]) => found(find(`refs/${ref}`), () => ({ object: { sha: find(`refs/${ref}`) } })),
    ],
    [
      /^POST \/git\/blobs$/,
      (_, { content, encoding }) =>
        content.length > MAX_BLOB_REQUEST_BYTES
          ? refuse(422, 'Sorry, your input was too large to process.')
          : reply({ sha: store(Buffer.from(content, encoding)) }, 201),
    ],
    [/^POST \/git\/trees$/, (_, body) => createTree(body)],
    [
      /^POST \/git\/commits$/,
      (_, { tree, parents, message }) =>
        reply({ sha: text(['commit-tree', tree, '-p', parents[0]], message) }, 201),
    ],
    [
      /^POST \/git\/refs$/,
      (_, { ref, sha }) => {
        if (find(ref)) return refuse(422, 'Reference already exists');
        text(['update-ref', ref, sha]);
        return reply({ ref, object: { sha } }, 201);
      },
    ],
  ];
}
