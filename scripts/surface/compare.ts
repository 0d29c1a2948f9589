/** Finds what a user of one surface could no longer do with another. */
import { isDeepStrictEqual } from 'node:util';
import type { Flow, Shape, Surface } from './shape.js';

const FLOORS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'] as const;
const CEILINGS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'] as const;
const REVERSED = { in: 'out', out: 'in', either: 'either' } as const;

const show = (value: unknown): string => (value === undefined ? 'none' : JSON.stringify(value));
const nameIn = (reference: string): string => reference.replace(/^#\/(\$defs|components\/schemas)\//, '');
const isLiteral = (shape: Shape): boolean => 'const' in shape;

function kindOf(shape: Shape): string {
  if (isLiteral(shape)) return shape.const === null ? 'null' : typeof shape.const;
  return shape.type === 'integer' ? 'number' : String(shape.type ?? 'anything');
}

const labelOf = (shape: Shape): string =>
  isLiteral(shape) ? show(shape.const) : String(shape.type ?? 'anything');

function merge(one: Shape, other: Shape): Shape {
  const properties = { ...one.properties, ...other.properties };
  return { ...one, ...other, properties, required: [...(one.required ?? []), ...(other.required ?? [])] };
}

/** The forms that a value may take, each of one type or one literal. */
function formsOf(shape: Shape, surface: Surface): Shape[] {
  const { $ref, anyOf, oneOf, allOf, enum: values, ...rest } = shape;
  const within = (part: Shape): Shape[] => formsOf(part, surface);
  if ($ref) return within({ ...surface.definitions?.[nameIn($ref)], ...rest });
  if (allOf) {
    const cross = (forms: Shape[], part: Shape): Shape[] =>
      forms.flatMap((form) => within(part).map((other) => merge(form, other)));
    return allOf.reduce(cross, [rest]);
  }
  if (anyOf ?? oneOf) return (anyOf ?? oneOf ?? []).flatMap(within);
  if (values) return values.map((value) => ({ const: value }));
  if (rest.type === 'boolean') return [{ const: true }, { const: false }];
  if (rest.type === 'null') return [{ const: null }];
  return typeof rest.type === 'object' ? rest.type.flatMap((type) => within({ ...rest, type })) : [rest];
}

/** Whether `now` is of a kind that holds every value of `was`, its limits and members aside. */
function covers(now: Shape, was: Shape): boolean {
  if (isLiteral(now)) return isDeepStrictEqual(now.const, was.const);
  if (now.type === 'integer') return was.type === 'integer' || Number.isInteger(was.const);
  return kindOf(now) === 'anything' || kindOf(now) === kindOf(was);
}

/** Whether two objects are different members of a tagged union. */
function isTaggedApart(was: Shape, now: Shape): boolean {
  const tagOf = (shape: Shape = {}): unknown => (shape.enum?.length === 1 ? shape.enum[0] : shape.const);
  return Object.entries(was.properties ?? {}).some(([name, shape]) => {
    const [before, after] = [tagOf(shape), tagOf(now.properties?.[name])];
    return before !== undefined && after !== undefined && before !== after;
  });
}

function tightenings(was: Shape, now: Shape): string[] {
  if (isLiteral(was) || kindOf(now) === 'anything') return [];
  const changed = [
    ...FLOORS.filter((key) => (now[key] ?? -Infinity) > (was[key] ?? -Infinity)),
    ...CEILINGS.filter((key) => (now[key] ?? Infinity) < (was[key] ?? Infinity)),
    ...(['pattern', 'format'] as const).filter((key) => now[key] && now[key] !== was[key]),
  ].map((key) => `has a stricter ${key}: ${show(now[key])}, where it had ${show(was[key])}`);
  const isClosed = now.additionalProperties === false && was.additionalProperties !== false;
  return isClosed ? [...changed, 'no longer takes unknown fields'] : changed;
}

class Comparison {
  /** By definition and flow. Each is compared once, which also ends the walk of a recursive one. */
  readonly #known = new Map<string, string[]>();

  constructor(
    private readonly recorded: Surface,
    private readonly current: Surface,
  ) {}

  breaks(was: Shape, now: Shape, flow: Flow, path: string): string[] {
    const found = was.$ref && now.$ref ? this.#ofNamed(was, now, flow) : this.#ofForms(was, now, flow, path);
    const isRedefaulted = flow === 'in' && 'default' in was && !isDeepStrictEqual(was.default, now.default);
    return isRedefaulted
      ? [`${path} has the default ${show(now.default)}, where it had ${show(was.default)}`, ...found]
      : found;
  }

  #ofNamed(was: Shape, now: Shape, flow: Flow): string[] {
    const key = JSON.stringify([was, now, flow]);
    if (!this.#known.has(key)) {
      this.#known.set(key, []);
      this.#known.set(key, this.#ofForms(was, now, flow, nameIn(was.$ref ?? '')));
    }
    return this.#known.get(key) ?? [];
  }

  #ofForms(was: Shape, now: Shape, flow: Flow, path: string): string[] {
    const [before, after] = [formsOf(was, this.recorded), formsOf(now, this.current)];
    const lost = before.flatMap((form) => {
      // An answer that could be anything promised nothing.
      if (flow === 'out' && kindOf(form) === 'anything') return [];
      const candidates = after.filter((one) => covers(one, form));
      const namesakes = candidates.filter((one) => !isTaggedApart(form, one));
      const tries = (namesakes.length > 0 ? namesakes : candidates).map((one) =>
        this.#ofForm(form, one, flow, path),
      );
      const [closest] = tries.sort((one, other) => one.length - other.length);
      return closest ?? [`${path} can no longer be ${labelOf(form)}`];
    });
    const kinds = before.map(kindOf);
    const isOpen = flow !== 'out' || kinds.includes('anything');
    // A new value of a known kind, such as one more status, is an addition.
    const strange = isOpen ? [] : after.filter((form) => !kinds.includes(kindOf(form)));
    return [...lost, ...strange.map((form) => `${path} can now be ${labelOf(form)}`)];
  }

  #ofForm(was: Shape, now: Shape, flow: Flow, path: string): string[] {
    if (kindOf(now) === 'anything') return [];
    const part = (
      before: Shape | boolean = {},
      after: Shape | boolean = {},
      at: string,
      way = flow,
    ): string[] =>
      typeof before === 'boolean' || typeof after === 'boolean' || (isEmpty(before) && isEmpty(after))
        ? []
        : this.breaks(before, after, way, at);
    return [
      ...(flow === 'in' ? tightenings(was, now).map((what) => `${path} ${what}`) : []),
      ...this.#ofFields(was, now, flow, path),
      ...part(was.items, now.items, `${path}[]`),
      ...(was.prefixItems ?? []).flatMap((item, at) => part(item, now.prefixItems?.[at], `${path}[${at}]`)),
      ...part(was.additionalProperties, now.additionalProperties, `${path}.*`),
      ...part(was.propertyNames, now.propertyNames, `a key of ${path}`),
      ...part(was.parameters, now.parameters, `${path}()`, REVERSED[flow]),
      ...part(was.returns, now.returns, `${path}().result`),
    ];
  }

  #ofFields(was: Shape, now: Shape, flow: Flow, path: string): string[] {
    const only = (one: Shape, other: Shape): string[] =>
      (one.required ?? []).filter((name) => !other.required?.includes(name));
    const changed = Object.entries(was.properties ?? {}).flatMap(([name, before]) => {
      const after = now.properties?.[name];
      return after ? this.breaks(before, after, flow, `${path}.${name}`) : [`${path}.${name} was removed`];
    });
    const unsure = only(was, now).filter((name) => now.properties?.[name]);
    return [
      ...changed,
      ...(flow === 'in' ? only(now, was).map((name) => `${path}.${name} is now required`) : []),
      ...(flow === 'out' ? unsure.map((name) => `${path}.${name} may now be absent`) : []),
    ];
  }
}

const isEmpty = (shape: Shape): boolean => Object.keys(shape).length === 0;

/** One sentence for each break. Additions give none. */
export function breaksBetween(recorded: Surface, current: Surface): string[] {
  const comparison = new Comparison(recorded, current);
  const found = Object.entries(recorded.entries).flatMap(([name, was]) => {
    const now = current.entries[name];
    return now ? comparison.breaks(was, now, was.flow, name) : [`${name} was removed`];
  });
  return [...new Set(found)];
}
