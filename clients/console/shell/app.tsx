import { QueryClientProvider, useQuery } from '@tanstack/react-query';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { Router } from 'wouter';
import { messageOf } from '../../../shared/errors.js';
import { AuthenticationError } from '../../sdk/index.js';
import { connect, isConnected } from '../api/connection.js';
import { createQueryClient, REFRESH_MS } from '../api/queries.js';
import { SessionContext, sessionSecret, signInWithCode, takeSignInCode } from '../api/session.js';
import { createStore, useStore } from '../api/store.js';
import { Loaded, Spinner } from '../ui/loaded.js';
import { Layout } from './layout.js';
import { Pages } from './pages.js';
import { SignIn } from './sign-in.js';

const isSigningIn = createStore(false);
/** Why the sign-in form is showing, if not because it is the first visit. */
const signInNotice = createStore<string | null>(null);

async function signInFromLink(): Promise<void> {
  const code = takeSignInCode();
  if (code === null) return;
  isSigningIn.set(true);
  await signInWithCode(code).catch((error: unknown) => {
    const why =
      error instanceof AuthenticationError ? 'That link has been used, or has expired.' : messageOf(error);
    signInNotice.set(`${why} Run muster console for another link.`);
  });
  isSigningIn.set(false);
}

// A link that differs only in its fragment does not load the page again.
addEventListener('hashchange', () => void signInFromLink());
void signInFromLink();

function endSession(secret: string): void {
  // An answer to the old session may come after a new one has begun.
  if (sessionSecret.get() !== secret) return;
  signInNotice.set('Your session has ended. Sign in again to go on from here.');
  sessionSecret.set(null);
}

function Console({ secret }: { secret: string }): ReactNode {
  const muster = useMemo(() => connect(secret), [secret]);
  const isOnline = useStore(isConnected);
  const project = useQuery({
    queryKey: ['project'],
    queryFn: ({ signal }) => muster.getProject({ signal }),
    // This is also how a page that polls nothing else finds that the connection is back.
    refetchInterval: isOnline ? REFRESH_MS.slow : REFRESH_MS.busy,
  });
  const session = useMemo(() => project.data && { muster, project: project.data }, [muster, project.data]);
  return (
    <Loaded query={project}>
      {() => (
        <SessionContext value={session}>
          <Router base="/console">
            <Layout>
              <Pages />
            </Layout>
          </Router>
        </SessionContext>
      )}
    </Loaded>
  );
}

/** Each session has a cache of its own, so that nothing of one project is shown to another. */
function SignedIn({ secret }: { secret: string }): ReactNode {
  const [queries] = useState(() => createQueryClient(() => endSession(secret)));
  useEffect(() => {
    signInNotice.set(null);
    return isConnected.subscribe(() => {
      if (isConnected.get()) void queries.invalidateQueries();
    });
  }, [queries]);
  return (
    <QueryClientProvider client={queries}>
      <Console secret={secret} />
    </QueryClientProvider>
  );
}

export function App(): ReactNode {
  const secret = useStore(sessionSecret);
  const notice = useStore(signInNotice);
  if (useStore(isSigningIn)) return <Spinner />;
  return secret === null ? <SignIn notice={notice} /> : <SignedIn key={secret} secret={secret} />;
}
