import { bearerOf } from '../../access/authenticate.js';
import { route, type Route } from '../route.js';
import { emptyRequestSchema } from '../schemas/common.js';
import { sessionEndSchema, sessionSchema, signInSchema } from '../schemas/session.js';

export const sessionRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/sign-ins',
    name: 'createSignIn',
    summary: 'Make a link that signs a browser in to the console as this key, once, within ten minutes',
    role: 'viewer',
    body: emptyRequestSchema,
    status: 201,
    response: signInSchema,
    async handle(_, { sessions, key, request }) {
      const { secret, expires_at } = await sessions.createCode(key);
      return { url: `${new URL(request.url).origin}/console/#sign-in=${secret}`, expires_at };
    },
  }),
  route({
    method: 'post',
    path: '/sessions',
    name: 'createSession',
    summary: "Exchange a sign-in link's code, sent as the bearer, for a session",
    role: 'viewer',
    body: emptyRequestSchema,
    status: 201,
    response: sessionSchema,
    async handle(_, { sessions, key, request }) {
      return { ...(await sessions.redeem(bearerOf(request), key)), role: key.role, project: key.project };
    },
  }),
  route({
    method: 'delete',
    path: '/sessions/current',
    name: 'endSession',
    summary: 'Sign out: end the session that sends this',
    role: 'viewer',
    response: sessionEndSchema,
    async handle(_, { sessions, request }) {
      await sessions.end(bearerOf(request));
      return { ended: true as const };
    },
  }),
];
