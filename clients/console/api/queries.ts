/** Reading and changing through the SDK, with caching and refreshing. */
import {
  keepPreviousData,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
  useQueryClient,
  type QueryKey,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import {
  AuthenticationError,
  NotFoundError,
  type MusterClient,
  type Page,
  type RequestOptions,
} from '../../sdk/index.js';
import { refreshing, weightOfPages, type CountedPage } from './refresh.js';
import { useSession } from './session.js';

/** How often a page asks again, while it is in view. A task's own page follows its events instead. */
export const REFRESH_MS = { busy: 2_000, calm: 10_000, slow: 60_000 } as const;

export interface ReadOptions {
  readonly everyMs?: number | undefined;
  readonly enabled?: boolean;
  /** Shows the last key's answer until this one's comes, so that a filter does not make the page flash. */
  readonly keepsPrevious?: boolean;
}

interface ValueOptions<Value> extends ReadOptions {
  /** About how many requests it took to read. Default: 1. */
  readonly weightOf?: (value: Value) => number;
}

export function createQueryClient(onSignedOut: () => void): QueryClient {
  const onError = (error: unknown): void => {
    if (error instanceof AuthenticationError) onSignedOut();
  };
  // Only a read ends the session: a change may have been sent with another key, and reads follow it anyway.
  // The SDK retries. And a browser that thinks itself offline can still reach this machine.
  const common = { retry: false, networkMode: 'always' } as const;
  return new QueryClient({
    queryCache: new QueryCache({ onError }),
    defaultOptions: { queries: common, mutations: common },
  });
}

/** `read` is also given its last answer, so that it can ask only for what is new. */
export function useRead<Value>(
  queryKey: QueryKey,
  read: (muster: MusterClient, options: RequestOptions, last: Value | undefined) => Promise<Value>,
  { everyMs, enabled, keepsPrevious, weightOf }: ValueOptions<Value> = {},
): UseQueryResult<Value> {
  const { muster } = useSession();
  const paceOf = (value: Value | undefined): ReturnType<typeof refreshing> =>
    refreshing(everyMs, value !== undefined && weightOf ? weightOf(value) : 1);
  return useQuery<Value>({
    queryKey,
    queryFn: ({ signal, client }) => read(muster, { signal }, client.getQueryData(queryKey)),
    refetchInterval: ({ state }) => paceOf(state.data).intervalMs,
    refetchOnWindowFocus: ({ state }) => paceOf(state.data).onFocus,
    enabled,
    placeholderData: keepsPrevious ? keepPreviousData : undefined,
  });
}

export function usePages<Item>(
  queryKey: QueryKey,
  read: (
    muster: MusterClient,
    cursor: string | undefined,
    options: RequestOptions,
  ) => Promise<CountedPage<Item>>,
  { everyMs, enabled }: ReadOptions = {},
): UseInfiniteQueryResult<Item[]> {
  const { muster } = useSession();
  const paceOf = (pages: readonly CountedPage<Item>[] = []): ReturnType<typeof refreshing> =>
    refreshing(everyMs, weightOfPages(pages));
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => read(muster, pageParam, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
    select: itemsOf,
    refetchInterval: ({ state }) => paceOf(state.data?.pages).intervalMs,
    refetchOnWindowFocus: ({ state }) => paceOf(state.data?.pages).onFocus,
    enabled,
    placeholderData: keepPreviousData,
  });
}

function itemsOf<Item>({ pages }: { pages: Page<Item>[] }): Item[] {
  return pages.flatMap(({ items }) => items);
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** All that is on the page is read again afterwards. A refusal may mean that it was stale, so after one too. */
export function useChange<Input, Result>(
  change: (muster: MusterClient, input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  const { muster } = useSession();
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input) => change(muster, input),
    onSettled: () => void queries.invalidateQueries(),
  });
}

/** For something that may be yet to be made. */
export function orNull<Value>(reading: Promise<Value>): Promise<Value | null> {
  return reading.catch((error: unknown) => {
    if (error instanceof NotFoundError) return null;
    throw error;
  });
}
