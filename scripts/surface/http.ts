import { bare, bareEach, fixed, objectOf, type Entry, type Shape, type Surface } from './shape.js';

type Content = Readonly<Record<string, { readonly schema?: object }>>;

interface Operation {
  readonly operationId: string;
  readonly 'x-role'?: string;
  readonly parameters?: readonly { name: string; in: string; required?: boolean; schema: object }[];
  readonly requestBody?: { readonly required?: boolean; readonly content: Content };
  readonly responses: Readonly<Record<string, { readonly content?: Content }>>;
}

interface OpenApi {
  readonly paths: Readonly<Record<string, Readonly<Record<string, Operation>>>>;
  readonly components?: { readonly schemas?: object };
}

function byMediaType(content: Content = {}): Shape {
  const bodies = Object.entries(content).map(([type, { schema = {} }]) => [type, bare(schema)] as const);
  return objectOf(Object.fromEntries(bodies));
}

function requestOf({ operationId, 'x-role': role, parameters = [], requestBody }: Operation): Shape {
  const properties: Record<string, Shape> = { operationId: fixed(operationId), role: fixed(role ?? 'none') };
  const required = requestBody?.required ? ['body'] : [];
  if (requestBody) properties.body = byMediaType(requestBody.content);
  for (const parameter of parameters) {
    const name = `${parameter.in} ${parameter.name}`;
    properties[name] = bare(parameter.schema);
    if (parameter.required) required.push(name);
  }
  return objectOf(properties, required);
}

/** Two entries for each operation of an OpenAPI document: what it takes, and what it answers. */
export function httpSurface(document: object): Surface {
  const { paths, components } = document as OpenApi;
  const entries: Record<string, Entry> = {};
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      const route = `${method.toUpperCase()} ${path}`;
      const answers = Object.entries(operation.responses).map(
        ([status, { content }]) => [status, byMediaType(content)] as const,
      );
      entries[`${route} request`] = { flow: 'in', ...requestOf(operation) };
      entries[`${route} response`] = { flow: 'out', ...objectOf(Object.fromEntries(answers)) };
    }
  }
  return { entries, definitions: bareEach(components?.schemas ?? {}) };
}
