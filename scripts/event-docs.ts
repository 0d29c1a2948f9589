/** What `npm run docs:events` writes: the catalogue for people, and its JSON Schemas for programs. */
import { z } from 'zod';
import { CATALOGUE } from '../shared/bus/catalogue/index.js';
import { envelopeSchema } from '../shared/bus/envelope.js';

type Schema = z.core.JSONSchema.BaseSchema;

/** As input, an object allows fields that it does not name, and so those that a later release adds. */
function jsonSchemaOf(schema: z.ZodType): Schema {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return rest;
}

const isSchema = (part: unknown): part is Schema =>
  typeof part === 'object' && part !== null && !Array.isArray(part);

function fieldsOf({ properties = {}, required = [] }: Schema): string[] {
  return Object.entries(properties).map(
    ([name, schema]) =>
      `${name}${required.includes(name) ? '' : '?'}: ${isSchema(schema) ? typeOf(schema) : 'any'}`,
  );
}

function typeOf(schema: Schema): string {
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join(' or ');
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (isSchema(schema.items)) return `[${typeOf(schema.items)}]`;
  if (schema.properties) return `{${fieldsOf(schema).join(', ')}}`;
  return schema.format === 'date-time' ? 'time' : [schema.type ?? 'any'].flat().join(' or ');
}

function catalogue(): string {
  const families = new Map<string, string[]>();
  for (const [type, { meaning, data }] of CATALOGUE) {
    const [family = type] = type.split('.');
    const fields = fieldsOf(jsonSchemaOf(data)).map((field) => `\`${field}\``);
    families.set(family, [
      ...(families.get(family) ?? []),
      `| \`${type}\` | ${meaning} | ${fields.join(', ')} |`,
    ]);
  }
  const tables = [...families].map(([family, rows]) =>
    [`## ${family}`, '', '| Type | Meaning | Data |', '| --- | --- | --- |', ...rows].join('\n'),
  );
  const introduction = [
    '# Event catalogue',
    'Every type of [event](events.md). `npm run docs:events` writes this page and [the JSON Schemas](events.schema.json)\nfrom `shared/bus/catalogue`. A field with `?` may be absent, and `subtask_ids` holds the first 200 of `count`.',
  ];
  return `${[...introduction, ...tables].join('\n\n')}\n`;
}

/** One line for each type, so that a change to one is a change to one line. */
function schemas(): string {
  const lines = (parts: string[]): string => parts.map((part) => `    ${part}`).join(',\n');
  const definitions = [...CATALOGUE].map(
    ([type, { meaning, data }]) => `"${type}": ${JSON.stringify(jsonSchemaOf(data.describe(meaning)))}`,
  );
  const rules = [...CATALOGUE.keys()].map((type) => ({
    if: { properties: { type: { const: type } } },
    then: { properties: { data: { $ref: `#/$defs/${type}` } } },
  }));
  return `{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "title": "An event of Muster",
  "type": "object",
  "allOf": [
${lines([jsonSchemaOf(envelopeSchema), ...rules].map((rule) => JSON.stringify(rule)))}
  ],
  "$defs": {
${lines(definitions)}
  }
}
`;
}

/** By path from the repository's root. */
export function eventDocs(): Record<string, string> {
  return { 'docs/event-catalogue.md': catalogue(), 'docs/events.schema.json': schemas() };
}
