/** Notion's SDK over an integration's `fetch`, and what its errors mean to a person. */
import { Client, isHTTPResponseError } from '@notionhq/client';
import { AdapterError, type Connection } from '../adapter.js';

const NOTION_VERSION = '2025-09-03';
/** The connection's `fetch` has its own limits on time, and may sit out a Retry-After. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
const CONFLICT_WAITS_MS = [250, 1_000, 3_000];

const REMEDIES: Readonly<Record<number, string>> = {
  401: "Copy the connection's token from Notion's settings into this integration's secret.",
  403: "In Notion's settings, let the connection read, update and insert content, and see that the workspace has blocks left.",
  404: 'Check the address. Then share it: open it in Notion, and add the connection under ••• > Connections.',
};

/** Only making a page and appending blocks do more when done twice. */
export function isRepeatable(method: string, { pathname }: URL): boolean {
  return method === 'GET' || !/\/(pages|children)$/.test(pathname);
}

export function clientOf({ url, fetch, sleep }: Pick<Connection, 'url' | 'fetch' | 'sleep'>): Client {
  return new Client({
    baseUrl: url,
    notionVersion: NOTION_VERSION,
    retry: false,
    timeoutMs: NO_TIMEOUT_MS,
    logger: () => undefined,
    async fetch(address, { method = 'GET', headers, body } = {}) {
      for (const waitMs of isRepeatable(method, new URL(address)) ? CONFLICT_WAITS_MS : []) {
        const response = await fetch(address, { method, headers, body });
        if (response.status !== 409) return response;
        await sleep(waitMs);
      }
      return fetch(address, { method, headers, body });
    },
  });
}

export const statusOf = (error: unknown): number | undefined =>
  isHTTPResponseError(error) ? error.status : undefined;

/** Whether Notion answered that it will not do this, however often it is asked. */
export function isRefusal(error: unknown): boolean {
  const status = statusOf(error) ?? 0;
  return status >= 400 && status < 500 && ![408, 409, 429].includes(status);
}

/** Runs `work`, and gives each of Notion's errors its remedy. */
export async function explaining<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    if (!isHTTPResponseError(cause)) throw cause;
    const isInTrash = cause.status === 400 && /archived|trash/.test(cause.message);
    throw new AdapterError(`Notion answered ${cause.status}: ${cause.message}`, {
      remedy: isInTrash ? "Restore the page from Notion's trash." : REMEDIES[cause.status],
      retryable: !isRefusal(cause),
    });
  }
}

export const notShared = (what: string): AdapterError =>
  new AdapterError(`Notion has no ${what} that is shared with this connection.`, { remedy: REMEDIES[404] });
