import type { JsonSchema } from '../../shared/ports/models.js';

// The tightest limits among the providers, which are Azure's.
const MAX_PROPERTIES = 100;
const MAX_LEVELS = 5;

const ALLOWED = [
  'type',
  'description',
  'enum',
  'anyOf',
  'items',
  'properties',
  'required',
  'additionalProperties',
];

/** Why a strict endpoint would refuse this schema. Empty if none would. */
export function strictProblems(schema: JsonSchema): string[] {
  const problems: string[] = [];
  let propertyCount = 0;

  function visit(node: any, path: string, level: number): void {
    const report = (problem: string) => problems.push(`${path}: ${problem}`);
    for (const keyword of Object.keys(node)) {
      if (!ALLOWED.includes(keyword)) report(`"${keyword}" is not allowed`);
    }
    if (!node.type && !node.anyOf) report('has no type');
    for (const option of node.anyOf ?? []) visit(option, path, level);

    const types = [node.type].flat();
    if (types.includes('array')) visit(node.items ?? {}, `${path}[]`, level);
    if (!types.includes('object')) return;

    if (level > MAX_LEVELS) report(`is nested more than ${MAX_LEVELS} levels deep`);
    if (node.additionalProperties !== false) report('must set additionalProperties to false');
    for (const [name, child] of Object.entries(node.properties ?? {})) {
      propertyCount++;
      if (!node.required?.includes(name)) report(`"${name}" must be required`);
      visit(child, `${path}.${name}`, level + 1);
    }
  }

  if (schema.type !== 'object') problems.push('$: must be an object');
  visit(schema, '$', 1);
  if (propertyCount > MAX_PROPERTIES) problems.push(`$: has more than ${MAX_PROPERTIES} properties`);
  return problems;
}
