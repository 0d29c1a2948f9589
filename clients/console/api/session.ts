/** The browser holds only a session, which is short-lived and can be ended. It never keeps an API key. */
import { createContext, use } from 'react';
import { suffices, type AccessRole } from '../../../shared/access/roles.js';
import type { MusterClient, OwnProject } from '../../sdk/index.js';
import { connect } from './connection.js';
import { createSavedStore } from './store.js';

export interface Session {
  readonly muster: MusterClient;
  readonly project: OwnProject;
}

export const sessionSecret = createSavedStore('session');
export const SessionContext = createContext<Session | undefined>(undefined);

const codeIn = ({ hash }: { hash: string }): string | null =>
  new URLSearchParams(hash.slice(1)).get('sign-in');

/** The one-time code of the link that was opened. It is taken out of the address, and so out of the history. */
export function takeSignInCode(): string | null {
  const code = codeIn(location);
  if (code !== null) history.replaceState(null, '', location.pathname + location.search);
  return code;
}

export async function signInWithCode(code: string): Promise<void> {
  sessionSecret.set((await connect(code).createSession()).secret);
}

export async function signInWithKey(key: string): Promise<void> {
  const { url } = await connect(key.trim()).createSignIn();
  await signInWithCode(codeIn(new URL(url)) ?? '');
}

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('Nobody is signed in.');
  return session;
}

/** The server decides. This only keeps the console from offering what would be refused. */
export function useMay(role: AccessRole): boolean {
  return suffices(useSession().project.key.role, role);
}
