/** What happens to every request whose key is known: its role is checked, its input parsed, and its change audited. */
import { suffices } from '../access/roles.js';
import { MusterError } from '../errors.js';
import { audited } from './audited.js';
import { parseInput, readJson } from './parse.js';
import { roleFor, type Caller, type Route, type Visitor } from './route.js';

/** No id that Muster makes is longer or has other characters, so storage is never asked about one that does. */
const ID = /^[\w-]{1,100}$/;

function forbidden(route: Route, { key }: Caller): MusterError {
  const role = roleFor(route);
  const needed = role === 'owner' ? "the deployment's own key" : `a key with the role ${role}`;
  return new MusterError(
    'forbidden',
    `This key has the role ${key.role}, and ${route.name} needs ${needed}.`,
  );
}

/** Resolves to the body of the answer. */
export async function serveRoute(
  route: Route,
  params: Readonly<Record<string, string>>,
  rawQuery: Readonly<Record<string, string>>,
  caller: Visitor,
): Promise<unknown> {
  const hasIds = Object.values(params).every((id) => ID.test(id));
  const attempt = (body: unknown, act: () => Promise<unknown>): Promise<unknown> => {
    if (route.method === 'get') return act();
    const entry = { action: route.name, target: hasIds ? params : {}, body };
    return audited(caller.ports, caller.key, entry, route.status ?? 200, act);
  };

  if (!suffices(caller.key.role, roleFor(route)))
    return attempt({}, () => Promise.reject(forbidden(route, caller)));
  if (!hasIds && route.method === 'put')
    throw new MusterError(
      'invalid_input',
      'A name may have only letters, digits, "_" and "-". Choose another.',
    );
  if (!hasIds) throw new MusterError('not_found', 'Nothing has such an id.');
  const query = route.query && parseInput(route.query, rawQuery);
  const body = route.body && parseInput(route.body, await readJson(caller.request));
  const handle = (): Promise<unknown> => route.handle({ params, query, body }, caller);
  return route.isUnaudited ? handle() : attempt(body, handle);
}
