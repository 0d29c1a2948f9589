/** GitHub Enterprise Server's REST API for one repository, acme/shop, with its limits, errors and paging. */
import type { RawReply } from '../../support/model-server.js';
import { gitIn, gitRoutes, refuse, reply, type Route } from './github-git.js';
import { disturbable, type Mishap } from './service.js';

export const GITHUB_TOKEN = 'github-token-0123456789';
export const READ_ONLY_TOKEN = 'github-reader-0123456789';

const MAX_WRITES_A_MINUTE = 80;

export const secondaryLimit =
  (headers: Record<string, string> = {}): Mishap =>
  () => ({
    ...refuse(403, 'You have exceeded a secondary rate limit.'),
    headers,
  });

const invalid = (message: string) =>
  refuse(422, 'Validation Failed', { errors: [{ code: 'custom', message }] });

function pageOf(items: readonly unknown[], url: URL): RawReply {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  const headers = page * size < items.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { ...reply(items.slice((page - 1) * size, page * size)), headers };
}

/** `root` is a git repository whose default branch is main. */
export function aGitHub(root: string) {
  const git = gitIn(root);
  const pulls: any[] = [];
  const issues = new Map<string, { title: string; body: string; comments: string[] }>();
  const writes: number[] = [];
  const post = (body: string) => ({ body, user: { login: 'stranger' }, author_association: 'NONE' });

  function createPull(pull: any): RawReply {
    if (pull.title.length > 256) return invalid('title is too long (maximum is 256 characters)');
    if (pull.body.length > 65_536) return invalid('body is too long (maximum is 65536 characters)');
    if (![pull.head, pull.base].every((branch) => git.find(`refs/heads/${branch}`)))
      return invalid('invalid');
    if (pulls.some(({ head, state }) => head === pull.head && state === 'open'))
      return invalid(`A pull request already exists for acme:${pull.head}.`);
    pulls.push({
      ...pull,
      state: 'open',
      html_url: `https://github.example/acme/shop/pull/${pulls.length + 1}`,
    });
    return reply(pulls.at(-1), 201);
  }

  function listPulls(url: URL): RawReply {
    const { head: wanted, state: shown = 'open' } = Object.fromEntries(url.searchParams);
    return pageOf(
      pulls.filter(({ head, state }) => `acme:${head}` === wanted && [state, 'all'].includes(shown)),
      url,
    );
  }

  const routes: Route[] = [
    ...gitRoutes(git),
    [
      /^GET \/tarball\/(.+)/,
      ([ref], _, url) => ({ status: 302, headers: { location: `${url.origin}/codeload/${ref}` } }),
    ],
    [
      /^GET \/issues\/(\d+)$/,
      ([number = '']) =>
        issues.has(number)
          ? reply({ title: issues.get(number)!.title, ...post(issues.get(number)!.body) })
          : refuse(404, 'Not Found'),
    ],
    [
      /^GET \/issues\/(\d+)\/comments$/,
      ([number = ''], _, url) => pageOf(issues.get(number)!.comments.map(post), url),
    ],
    [/^GET \/pulls$/, (_, __, url) => listPulls(url)],
    [/^POST \/pulls$/, (_, body) => createPull(body)],
  ];

  const service = disturbable(({ method, path, headers, body }) => {
    const url = new URL(path, `http://${headers.host}`);
    if (path.startsWith('/codeload/')) {
      const archive = git.bytes(['archive', '--format=tar.gz', '--prefix=acme-shop/', path.split('/')[2]!]);
      return { status: 200, headers: { 'content-type': 'application/x-gzip' }, chunks: [archive] };
    }
    if (!path.startsWith('/api/v3/')) return refuse(404, 'Not Found');
    if (!headers['user-agent']) return refuse(403, 'Request forbidden by administrative rules.');
    const canPush = headers.authorization === `Bearer ${GITHUB_TOKEN}`;
    if (!canPush && headers.authorization !== `Bearer ${READ_ONLY_TOKEN}`)
      return refuse(401, 'Bad credentials');
    if (path === '/api/v3/meta') return reply({});
    const [, rest] = /^\/api\/v3\/repos\/acme\/shop(\/.*|)$/.exec(decodeURIComponent(url.pathname)) ?? [];
    if (rest === undefined) return refuse(404, 'Not Found');
    if (rest === '') {
      const names = {
        name: 'shop',
        full_name: 'acme/shop',
        owner: { login: 'acme' },
        default_branch: 'main',
      };
      return reply({ ...names, archived: false, permissions: { pull: true, push: canPush } });
    }
    if (method === 'POST') {
      if (!canPush) return refuse(403, 'Resource not accessible by personal access token');
      if (writes.filter((at) => at > Date.now() - 60_000).length >= MAX_WRITES_A_MINUTE)
        return {
          ...refuse(403, 'You have exceeded a secondary rate limit.'),
          headers: { 'retry-after': '60' },
        };
      writes.push(Date.now());
    }
    for (const [pattern, answer] of routes) {
      const match = pattern.exec(`${method} ${rest}`);
      if (match) return answer(match.slice(1), body, url);
    }
    return refuse(404, 'Not Found');
  });
  return { ...service, git, pulls, issues };
}

export const isForGitHub = ({ path }: { path: string }) => /^\/(api\/v3|codeload)\//.test(path);
