import { timingSafeEqual } from 'node:crypto';
import { Hono } from 'hono';
import { MusterError } from '../errors.js';
import { sha256 } from '../hash.js';
import { parseInput, readJson } from './parse.js';
import { problemResponse } from './problems.js';
import type { Services } from './route.js';
import { ROUTES } from './routes/index.js';

export interface ApiDependencies extends Services {
  readonly adminKey: string;
  /** For a blob store whose signed URLs point at the API's own host. */
  readonly serveDownload?: (request: Request) => Promise<Response>;
}

/** The project that the admin key belongs to. */
export const DEFAULT_PROJECT = 'default';

/** No id that Muster makes is longer or has other characters, so storage is never asked about one that does. */
const ID = /^[\w-]{1,100}$/;

/** The HTTP API, for API Gateway and the local host alike. */
export function createApi({ adminKey, serveDownload, ...services }: ApiDependencies): Hono {
  const { ports } = services;
  const adminKeyHash = Buffer.from(sha256(adminKey));
  const app = new Hono();
  let document: Promise<object> | undefined;

  app.onError((error, context) => {
    const response = problemResponse(error);
    if (response.status >= 500)
      ports.logger.error('A request failed', { path: context.req.path, error: error.stack });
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
      openApiDocument(ROUTES, serveDownload !== undefined),
    );
    return context.json(await document);
  });
  if (serveDownload) app.get('/downloads/*', ({ req }) => serveDownload(req.raw));

  app.use(async ({ req }, next) => {
    const key = /^Bearer +(\S+)$/i.exec(req.header('authorization') ?? '')?.[1];
    if (!key)
      throw new MusterError('unauthorized', 'The request has no key. Send "Authorization: Bearer KEY".');
    if (!timingSafeEqual(Buffer.from(sha256(key)), adminKeyHash)) {
      throw new MusterError('unauthorized', "The key is not this deployment's. Check MUSTER_API_KEY.");
    }
    await next();
  });

  for (const route of ROUTES) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ':$1'), async (context) => {
      const { req } = context;
      const params: Record<string, string> = req.param();
      if (!Object.values(params).every((id) => ID.test(id)))
        throw new MusterError('not_found', 'Nothing has such an id.');
      const query = route.query && parseInput(route.query, req.query());
      const body = route.body && parseInput(route.body, await readJson(req.raw));
      const result = await route.handle(
        { params, query, body },
        { ...services, project: DEFAULT_PROJECT, request: req.raw },
      );
      // Reads wait too: a client must never be shown what a crash could still take back.
      await ports.flush();
      return context.json(result as object, route.status ?? 200, { 'cache-control': 'no-store' });
    });
  }
  return app;
}
