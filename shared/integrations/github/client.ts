/** Octokit over the shared `fetch`, and what GitHub's refusals mean. */
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { RequestError } from '@octokit/request-error';
import { AdapterError, type Connection } from '../adapter.js';

const API_VERSION = '2022-11-28';
/** GitHub asks for this when a secondary limit comes with no Retry-After. */
const SECONDARY_WAIT_MS = 60_000;

const Client = Octokit.plugin(paginateRest);
const ignore = (): void => undefined;

export type GitHub = InstanceType<typeof Client>;

export interface Repository {
  readonly github: GitHub;
  readonly fullName: string;
  /** The parameters of every route under it. */
  readonly at: { readonly owner: string; readonly repo: string };
  readonly defaultBranch: string;
  readonly isReadOnly: boolean;
}

export function clientOf({ url, fetch }: Connection): GitHub {
  const github = new Client({
    baseUrl: url,
    userAgent: 'Muster',
    request: { fetch },
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  });
  github.hook.before('request', ({ headers }) => void (headers['x-github-api-version'] = API_VERSION));
  return github;
}

/** Both of GitHub's rate limits answer with 403 or 429. Any other 403 is for want of a permission. */
export async function waitAfter(response: Response): Promise<number | undefined> {
  const { status, headers } = response;
  if (status !== 403 && status !== 429) return undefined;
  const [retryAfter, reset] = [Number(headers.get('retry-after')), Number(headers.get('x-ratelimit-reset'))];
  if (retryAfter > 0) return retryAfter * 1_000;
  // Its own clock is the one that counts.
  const nowMs = Date.parse(headers.get('date') ?? '') || Date.now();
  if (headers.get('x-ratelimit-remaining') === '0' && reset > 0)
    return Math.max(0, reset * 1_000 - nowMs) + 1_000;
  return status === 429 || /secondary rate limit/i.test(await response.text())
    ? SECONDARY_WAIT_MS
    : undefined;
}

/** An error with no response is the shared fetch's own, and says its piece already. */
export function isRefusal(error: unknown, ...statuses: number[]): error is RequestError {
  return (
    error instanceof RequestError &&
    error.response !== undefined &&
    (statuses.length === 0 || statuses.includes(error.status))
  );
}

function remedyFor({ status, message, response }: RequestError): string | undefined {
  const needed = response?.headers['x-accepted-github-permissions'];
  if (status === 401) return 'The token is wrong, revoked or expired. Store a new one in its secret.';
  if (response?.headers['x-github-sso']) return "Authorize the token for the organization's single sign-on.";
  if (/Actions is not permitted/.test(message))
    return "Let Actions create pull requests, in the repository's settings.";
  if (/too large/.test(message))
    return 'Apply the package with `muster apply`, and push the branch with git.';
  if (/Draft pull requests are not supported/.test(message)) return 'Publish it again without draft.';
  if (status === 403 || status === 404)
    return `Give the token ${needed ? `the permission ${needed}` : 'write access to Contents and Pull requests, and read access to Issues'}.`;
  return undefined;
}

/** Gives each refusal that `work` lets through its remedy. */
export async function explaining<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    // A remedy follows, and GitHub's messages seldom end with a full stop.
    const reason = error.message.slice(0, 500).replace(/\.?$/, '.');
    throw new AdapterError(`GitHub answered with HTTP ${error.status}: ${reason}`, {
      remedy: remedyFor(error),
      retryable: error.status >= 500,
    });
  }
}

/** For a request whose 404 or 422 means one thing. */
export function ifMissing(message: string, remedy: string): (error: unknown) => never {
  return (error) => {
    throw isRefusal(error, 404, 409, 422) ? new AdapterError(message, { remedy }) : error;
  };
}

export const ENTERPRISE_ADVICE = 'For GitHub Enterprise Server, the url ends in /api/v3.';

export async function openRepository(connection: Connection, name: string): Promise<Repository> {
  const github = clientOf(connection);
  const [owner = '', repo = ''] = name.split('/');
  const remedy = `Check its name, and add it to the repositories that the token may use. ${ENTERPRISE_ADVICE}`;
  const { data } = await github
    .request('GET /repos/{owner}/{repo}', { owner, repo })
    .catch(ifMissing(`GitHub shows this token no repository ${name}.`, remedy));
  if (typeof data.full_name !== 'string')
    throw new AdapterError(`${connection.url} did not answer as GitHub's API does.`, {
      remedy: ENTERPRISE_ADVICE,
    });
  return {
    github,
    fullName: data.full_name,
    // These are its present names, if it has been renamed or moved.
    at: { owner: data.owner.login, repo: data.name },
    defaultBranch: data.default_branch,
    // An app's token may be shown no permission at all here, and that says nothing.
    isReadOnly: data.archived || (data.permissions?.pull === true && !data.permissions.push),
  };
}
