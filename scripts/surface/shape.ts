/** The one form in which every part of the public surface is recorded: JSON Schema, with functions added. */
import { z } from 'zod';

export interface Shape {
  /** Ends in the name of one of the surface's definitions. */
  readonly $ref?: string;
  /** A JSON type, `function`, or the name of a type that Muster does not own, such as `Promise`. */
  readonly type?: string | readonly string[];
  readonly const?: unknown;
  readonly enum?: readonly unknown[];
  readonly anyOf?: readonly Shape[];
  readonly oneOf?: readonly Shape[];
  readonly allOf?: readonly Shape[];
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: Shape | boolean;
  readonly propertyNames?: Shape;
  readonly items?: Shape;
  readonly prefixItems?: readonly Shape[];
  /** An object, whose properties are named by position. */
  readonly parameters?: Shape;
  readonly returns?: Shape;
  readonly default?: unknown;
  readonly pattern?: string;
  readonly format?: string;
  readonly minimum?: number;
  readonly exclusiveMinimum?: number;
  readonly minLength?: number;
  readonly minItems?: number;
  readonly maximum?: number;
  readonly exclusiveMaximum?: number;
  readonly maxLength?: number;
  readonly maxItems?: number;
}

/** Whether users write a value, or read it. A type that is only exported is judged where a function takes or gives it. */
export type Flow = 'in' | 'out' | 'either';

export interface Entry extends Shape {
  readonly flow: Flow;
}

export interface Surface {
  readonly entries: Readonly<Record<string, Entry>>;
  readonly definitions?: Readonly<Record<string, Shape>>;
}

const PROSE = ['$schema', 'description', 'title', 'example', 'examples', 'id'];
const MAPS = ['properties', '$defs'];
const VALUES = ['default', 'const', 'enum'];

/** Drops what may change freely, such as descriptions, and the bounds that zod gives every integer. */
export function bare(schema: unknown): Shape {
  if (Array.isArray(schema)) return schema.map(bare) as Shape;
  if (typeof schema !== 'object' || schema === null) return schema as Shape;
  const kept = Object.entries(schema as Record<string, unknown>).filter(
    ([key, value]) => !PROSE.includes(key) && Math.abs(value as number) !== Number.MAX_SAFE_INTEGER,
  );
  return Object.fromEntries(
    kept.map(([key, value]) => [
      key,
      VALUES.includes(key) ? value : MAPS.includes(key) ? bareEach(value as object) : bare(value),
    ]),
  );
}

export function bareEach(schemas: object): Record<string, Shape> {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, bare(schema)]));
}

export function objectOf(properties: Record<string, Shape>, required: readonly string[] = []): Shape {
  return { type: 'object', properties, ...(required.length > 0 && { required }) };
}

/** A fact that must stay as it is. */
export const fixed = (value: unknown): Shape => ({ const: value });

/** A surface of zod's schemas. What Muster gives out is read as input too, so that its objects are open. */
export function surfaceOfSchemas(schemas: Iterable<readonly [string, Flow, z.ZodType]>): Surface {
  const entries: Record<string, Entry> = {};
  const definitions: Record<string, Shape> = {};
  for (const [name, flow, schema] of schemas) {
    const json = z.toJSONSchema(schema, {
      io: 'input',
      unrepresentable: 'any',
      override({ zodSchema, jsonSchema }) {
        // A format's pattern is zod's own, and changes with zod.
        if (jsonSchema.format) delete jsonSchema.pattern;
        // Zod leaves out a default whose type is not the input's, such as that of a boolean given as text.
        if (zodSchema instanceof z.ZodDefault) jsonSchema.default ??= zodSchema.def.defaultValue;
      },
    });
    // Zod numbers the definitions of each schema from nought.
    const text = JSON.stringify(json).replaceAll('__schema', `${name} `);
    const { $defs = {}, ...shape } = JSON.parse(text) as typeof json;
    entries[name] = { flow, ...bare(shape) };
    Object.assign(definitions, bareEach($defs));
  }
  return { entries, definitions };
}
