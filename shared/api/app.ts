import { inspect } from 'node:util';
import { Hono } from 'hono';
import type { Principal } from '../access/api-keys.js';
import { createAuthenticator } from '../access/authenticate.js';
import { countRequestOf } from '../access/rate-limit.js';
import { suffices } from '../access/roles.js';
import { Sessions } from '../access/sessions.js';
import { MusterError } from '../errors.js';
import type { Ids } from '../telemetry/ids.js';
import { callersOf } from './callers.js';
import { createConsoleServer } from './console.js';
import { problemResponse } from './problems.js';
import type { Services, Visitor } from './route.js';
import { ROUTES } from './routes/index.js';
import { serveRoute } from './serve-route.js';

export interface ApiDependencies extends Services {
  readonly adminKey: string;
  /** Where the built console lies. */
  readonly consoleFolder: () => string;
  /** Requests a minute, for each project. Default: no limit. */
  readonly rateLimit?: number | undefined;
  /** For a blob store whose signed URLs point at the API's own host. */
  readonly serveSigned?: (request: Request) => Promise<Response>;
  /** For a host whose metrics are scraped rather than sent. */
  readonly serveMetrics?: () => Promise<Response>;
}

export type Api = Hono<{ Variables: { key: Principal } }>;

/** The HTTP API, for API Gateway and the local host alike. */
export function createApi({
  adminKey,
  consoleFolder,
  rateLimit,
  serveSigned,
  serveMetrics,
  ...services
}: ApiDependencies): Api {
  const { ports } = services;
  const sessions = new Sessions(ports, adminKey);
  const authenticate = createAuthenticator(ports, adminKey, sessions);
  const callerOf = callersOf(services);
  const app: Api = new Hono();
  let document: Promise<object> | undefined;

  app.onError((error, context) => {
    const response = problemResponse(error);
    if (response.status >= 500) {
      const { project } = (context.var as { key?: Principal }).key ?? {};
      const { task_id, subtask_id }: Ids = context.req.param();
      const fields = { project, task_id, subtask_id, path: context.req.path, error: error.stack };
      ports.logger.error('A request failed', fields);
    }
    return response;
  });
  app.notFound(({ req }) =>
    problemResponse(
      new MusterError('not_found', `There is no route ${req.method} ${req.path}. See /openapi.json.`),
    ),
  );

  app.get('/health', (context) => context.json({ status: 'ok' }));
  app.get('/openapi.json', async (context) => {
    document ??= import('./openapi.js').then(({ openApiDocument }) =>
      openApiDocument(ROUTES, {
        signedUrls: serveSigned !== undefined,
        metrics: serveMetrics !== undefined,
      }),
    );
    return context.json(await document);
  });
  const serveConsole = createConsoleServer(consoleFolder);
  app.get('/console/*', ({ req }) => serveConsole(req.raw));
  if (serveSigned) {
    app.get('/downloads/*', ({ req }) => serveSigned(req.raw));
    app.put('/uploads/*', ({ req }) => serveSigned(req.raw));
  }

  app.all('/mcp', async ({ req }) =>
    (await import('../editor/http.js')).serveMcp(req.raw, {
      serve: app.fetch,
      authenticate,
      countRequest: (key) => countRequestOf(ports, key, rateLimit),
      onFault: (error) => ports.logger.error('A tool call failed', { path: req.path, error: inspect(error) }),
    }),
  );

  app.use(async (context, next) => {
    const key = await authenticate(context.req.raw);
    // An admin must be able to revoke the very key that is using the limit up.
    const isExempt = suffices(key.role, 'admin') && context.req.path.startsWith('/keys');
    await countRequestOf(ports, key, isExempt ? undefined : rateLimit);
    context.set('key', key);
    await next();
  });

  if (serveMetrics) {
    app.get('/metrics', (context) => {
      const { role } = context.get('key');
      if (role === 'owner') return serveMetrics();
      throw new MusterError(
        'forbidden',
        `This key has the role ${role}, and getMetrics needs the deployment's own key.`,
      );
    });
  }

  for (const route of ROUTES) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ':$1'), async (context) => {
      const { req } = context;
      const caller: Visitor = { ...services, sessions, ...callerOf(context.get('key'), req.raw) };
      const result = await serveRoute(route, req.param(), req.query(), caller);
      // Reads wait too: a client must never be shown what a crash could still take back.
      await ports.flush();
      return context.json(result as object, route.status ?? 200, { 'cache-control': 'no-store' });
    });
  }
  return app;
}
