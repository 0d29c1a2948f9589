import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { MusterClientError } from '../../sdk/index.js';
import { Button } from './button.js';
import { Fault } from './notice.js';

interface Query<Value> {
  readonly data: Value | undefined;
  readonly error: Error | null;
}

export function Spinner(): ReactNode {
  return (
    <div className="spinner" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

/** What was read stays on the page through a failed refresh, and so does anything typed into it, unless it is gone. */
export function Loaded<Value>({
  query: { data, error },
  children,
}: {
  query: Query<Value>;
  children: (value: Value) => ReactNode;
}): ReactNode {
  const status = error instanceof MusterClientError ? error.status : 0;
  const fault = (
    <div className="padded">
      <Fault error={error} />
    </div>
  );
  if (data === undefined || status === 404) return error ? fault : <Spinner />;
  return (
    <>
      {/* With no status there was no reply, which the banner already says. */}
      {error && status !== undefined && fault}
      {children(data)}
    </>
  );
}

export function Paged<Item>({
  query,
  empty,
  children,
}: {
  query: UseInfiniteQueryResult<Item[]>;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}): ReactNode {
  return (
    <Loaded query={query}>
      {(items) => (
        <>
          {items.length > 0 ? children(items) : !query.hasNextPage && empty}
          {query.hasNextPage && (
            <div className="padded centred">
              <Button busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
                Show more
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
