/** Reading JSON whose shape nobody has promised. */

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An empty object in place of anything else. */
export function tableOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** Every string in a value, however deep. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The object at these keys, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): JsonObject {
  return tableOf(keys.reduce((inner, key) => tableOf(inner)[key], value));
}
