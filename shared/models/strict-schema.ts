import { z } from 'zod';
import type { JsonSchema } from '../ports/models.js';

type Node = z.core.JSONSchema.JSONSchema;
type Child = Node | boolean | Child[] | undefined;

/**
 * Bounds, patterns and defaults are left out: endpoints differ in which they accept, llama.cpp
 * unrolls a bound into its grammar, and the reply is validated against the whole schema anyway.
 */
const KEPT = ['type', 'description', 'enum'] as const;

function unsupported(what: string, path: string): Error {
  return new TypeError(`A strict schema cannot hold ${what}, as at ${path}. Change the zod schema.`);
}

function nullable(schema: JsonSchema): JsonSchema {
  const { description, ...rest } = schema;
  const options = (rest.anyOf ?? [rest]) as readonly JsonSchema[];
  if (options.some(({ type }) => [type].flat().includes('null'))) return schema;
  return { ...(description !== undefined && { description }), anyOf: [...options, { type: 'null' }] };
}

function strictObject({ properties, required = [] }: Node, path: string): JsonSchema {
  if (!properties) throw unsupported('a map', path);
  const entries = Object.entries(properties).map(([name, child]): [string, JsonSchema] => {
    const schema = strict(child, `${path}.${name}`);
    return [name, required.includes(name) ? schema : nullable(schema)];
  });
  return {
    properties: Object.fromEntries(entries),
    required: Object.keys(properties),
    additionalProperties: false,
  };
}

function strict(node: Child, path: string): JsonSchema {
  if (typeof node !== 'object' || Array.isArray(node)) throw unsupported('a tuple or an untyped value', path);
  const schema: Record<string, unknown> = {};
  for (const keyword of KEPT) if (keyword in node) schema[keyword] = node[keyword];
  if ('const' in node) schema.enum = [node.const];

  const options = node.anyOf ?? node.oneOf;
  if (options) return { ...schema, anyOf: options.map((option) => strict(option, path)) };
  if (node.type === 'object') return { ...schema, ...strictObject(node, path) };
  if (node.type === 'array') return { ...schema, items: strict(node.items, `${path}[]`) };
  if (node.type === undefined) throw unsupported('an untyped value or an intersection', path);
  return schema;
}

/**
 * The JSON Schema of what a model should write, in the form that strict endpoints demand: every field is
 * required, and an optional one may be null, which `parseStructured` reads as absent.
 * Throws for shapes that have no strict form, such as maps and recursion.
 */
export function strictJsonSchema(schema: z.ZodType): JsonSchema {
  const root = z.toJSONSchema(schema, { io: 'input', cycles: 'throw' });
  if (root.type !== 'object') throw unsupported('anything but an object', 'the root');
  return strict(root, '$');
}

const BOUNDS = /^((min|max)(imum|Length|Items)|exclusiveM(in|ax)imum|multipleOf|uniqueItems|pattern|format)$/;
const PLAIN = [
  ...KEPT,
  'properties',
  'required',
  'items',
  'additionalProperties',
  'title',
  'default',
  'examples',
];
const MAX_DEPTH = 5;

/** Whether its strict form still lets a model write all that the schema names. */
function isPlain(node: Child, depth: number): boolean {
  if (typeof node !== 'object' || Array.isArray(node) || typeof node.type !== 'string' || depth > MAX_DEPTH)
    return false;
  if (!Object.keys(node).every((keyword) => PLAIN.includes(keyword) || BOUNDS.test(keyword))) return false;
  if (node.type === 'array') return isPlain(node.items, depth + 1);
  if (node.type !== 'object') return true;

  const { properties = {}, required = [], additionalProperties } = node;
  const children = Object.values(properties);
  return (
    !additionalProperties &&
    children.length > 0 &&
    required.every((name) => Object.hasOwn(properties, name)) &&
    children.every((child) => isPlain(child, depth + 1))
  );
}

/**
 * The strict form of a schema that a user wrote, if it is plain enough to have one. An endpoint that refuses
 * one schema is sent no more, for any agent, so a doubtful one is not tried.
 */
export function strictFormOf({ $schema, $id, ...schema }: JsonSchema): JsonSchema | undefined {
  return isPlain(schema, 0) ? strict(schema, '$') : undefined;
}
