/** What Muster comes with, and users' agents, plans and scripts refer to by name. */
import { parse } from 'yaml';
import type { z } from 'zod';
import { createAgentCatalog } from '../../shared/agents/catalog.js';
import { TOOLS } from '../../shared/agents/tools/registry.js';
import { BUILT_IN_ADAPTERS } from '../../shared/integrations/built-in.js';
import { typeOfValue } from '../../shared/workflows/inputs.js';
import { workflowSchema } from '../../shared/workflows/schema.js';
import { fixed, objectOf, surfaceOfSchemas, type Entry, type Shape, type Surface } from './shape.js';

const NAMED: Entry = { flow: 'in' };

function inputsOf(workflow: string): Shape {
  const inputs = Object.entries(workflowSchema.parse(parse(workflow)).inputs ?? {});
  const shapes = inputs.map(([name, { type, default: given }]): [string, Shape] => [
    name,
    { type: type ?? typeOfValue(given), default: given },
  ]);
  const needed = inputs.filter(([, input]) => input.required ?? input.default === undefined);
  return objectOf(
    Object.fromEntries(shapes),
    needed.map(([name]) => name),
  );
}

export async function builtInSurface(): Promise<Surface> {
  const catalog = createAgentCatalog();
  const entries: Record<string, Entry> = {};
  const schemas: [string, 'in', z.ZodType][] = [];

  for (const name of TOOLS.keys()) entries[`tool ${name}`] = NAMED;
  for (const [name, role] of await catalog.roles()) entries[`agent ${name}`] = { ...NAMED, ...fixed(role) };
  for (const [name, text] of await catalog.workflows())
    entries[`workflow ${name}`] = { ...NAMED, ...inputsOf(text) };
  for (const [kind, load] of Object.entries(BUILT_IN_ADAPTERS)) {
    const { settings, publisher, input, tools = [] } = (await load()).default;
    for (const { name } of tools) entries[`${kind} tool ${name}`] = NAMED;
    for (const [use, schema] of Object.entries({
      settings,
      publish: publisher?.options,
      read: input?.options,
    }))
      if (schema) schemas.push([`${kind} ${use}`, 'in', schema]);
  }

  const options = surfaceOfSchemas(schemas);
  return { ...options, entries: { ...entries, ...options.entries } };
}
