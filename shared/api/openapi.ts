import { OpenApiGeneratorV31, OpenAPIRegistry, type RouteConfig } from '@asteasolutions/zod-to-openapi';
import { z } from 'zod';
import { roleFor, type Route } from './route.js';
import { healthSchema, problemSchema } from './schemas/common.js';

const json = (schema: z.ZodType) => ({ 'application/json': { schema } });
const written = (schema: z.ZodType) => ({
  required: true,
  content: { ...json(schema), 'application/yaml': { schema }, 'text/markdown': { schema: z.string() } },
});
const PROBLEM = {
  description: 'A problem document.',
  content: { 'application/problem+json': { schema: problemSchema } },
};

function paramsOf(path: string): z.ZodObject {
  return z.object(
    Object.fromEntries([...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => [name, z.string()])),
  );
}

function describe(route: Route): RouteConfig {
  const { method, path, name, summary, query, headers, body, document, status, response } = route;
  return {
    method,
    path,
    operationId: name,
    summary,
    'x-role': roleFor(route),
    request: {
      params: paramsOf(path),
      query: query as z.ZodObject | undefined,
      headers,
      body: document
        ? written(document)
        : body && { required: !body.safeParse({}).success, content: json(body) },
    },
    responses: { [status ?? 200]: { description: 'Success.', content: json(response) }, default: PROBLEM },
  };
}

const METRICS_ROUTE: RouteConfig = {
  method: 'get',
  path: '/metrics',
  operationId: 'getMetrics',
  summary: "Scrape the server's metrics, in Prometheus's text format",
  'x-role': 'owner',
  responses: {
    200: { description: 'Success.', content: { 'text/plain': { schema: z.string() } } },
    default: PROBLEM,
  },
};

const MCP_ROUTE: RouteConfig = {
  method: 'post',
  path: '/mcp',
  operationId: 'sendMcpMessage',
  summary:
    "Serve an editor's agent by MCP's Streamable HTTP; each tool needs the role of the routes behind it",
  'x-role': 'viewer',
  request: { body: { required: true, content: json(z.looseObject({ jsonrpc: z.literal('2.0') })) } },
  responses: {
    200: { description: 'The reply.', content: { ...json(z.object({})), 'text/event-stream': {} } },
    202: { description: 'A notification was taken.' },
    default: {
      description: 'A problem document, or a JSON-RPC error.',
      content: { ...PROBLEM.content, ...json(z.object({})) },
    },
  },
};

const UPLOAD_ROUTE: RouteConfig = {
  method: 'put',
  path: '/uploads/{key}',
  operationId: 'upload',
  summary: 'Follow a signed URL from `createUploads`',
  security: [],
  request: {
    params: paramsOf('{key}'),
    body: { content: { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } } } },
  },
  responses: { 200: { description: 'Success.' }, default: PROBLEM },
};

/** The routes that only some hosts serve. */
export interface HostRoutes {
  readonly signedUrls: boolean;
  readonly metrics: boolean;
}

export function openApiDocument(routes: readonly Route[], { signedUrls, metrics }: HostRoutes): object {
  const registry = new OpenAPIRegistry();
  registry.registerComponent('securitySchemes', 'key', { type: 'http', scheme: 'bearer' });
  for (const route of routes) registry.registerPath(describe(route));
  registry.registerPath(MCP_ROUTE);
  if (metrics) registry.registerPath(METRICS_ROUTE);

  const keyless = (path: string, operationId: string, summary: string, content: object): void =>
    registry.registerPath({
      method: 'get',
      path,
      operationId,
      summary,
      security: [],
      request: { params: paramsOf(path) },
      responses: { 200: { description: 'Success.', content: { ...content } }, default: PROBLEM },
    });
  keyless('/health', 'getHealth', 'See that the API is up', json(healthSchema));
  keyless('/openapi.json', 'getOpenApi', 'Read this document', json(z.object({})));
  keyless('/console', 'openConsole', 'Load the web console', { 'text/html': {} });
  if (signedUrls) {
    keyless('/downloads/{key}', 'download', 'Follow a signed `package_url`', { 'application/zip': {} });
    registry.registerPath(UPLOAD_ROUTE);
  }

  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: '3.1.0',
    info: { title: 'Muster', version: '1' },
    security: [{ key: [] }],
  });
}
