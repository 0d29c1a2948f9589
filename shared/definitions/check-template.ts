import { BUILT_IN_ROLES } from '../agents/catalog.js';
import { INCLUDE, variablesOf } from '../agents/placeholders.js';
import { parseFields, placeholderFaults, type Standards, type Verdict } from './check-fields.js';
import type { Fault } from './document.js';
import { templateSchema } from './entry.js';
import { nearest } from './suggest.js';

/** A template either replaces one of Muster's phrases, and has its variables, or is a text for prompts to include. */
export async function checkTemplate(
  name: string,
  fields: unknown,
  { builtIns }: Standards,
): Promise<Verdict> {
  if (BUILT_IN_ROLES.has(name)) {
    const message = `"${name}" is an agent, and its prompt is part of its definition; change the agent instead`;
    return { faults: [{ path: [], message }] };
  }
  const parsed = parseFields(templateSchema, fields);
  if ('faults' in parsed) return parsed;

  const { text } = parsed.value;
  const phrases = await builtIns.templates();
  const known = variablesOf(phrases.get(name) ?? '');
  const warnings: Fault[] = known
    .filter((variable) => !variablesOf(text).includes(variable))
    .map((variable) => ({
      path: ['text'],
      message: `leaves out {{ ${variable} }}, which the built-in shows; add it, unless that is meant`,
    }));
  const meant = phrases.has(name) ? undefined : nearest(name, [...phrases.keys()]);
  if (meant !== undefined) {
    const message = `"${name}" is not one of Muster's phrases, so only {{ ${INCLUDE}${name} }} in a prompt uses it; did you mean "${meant}"?`;
    warnings.push({ path: [], message });
  }
  return { faults: placeholderFaults('text', text, known), warnings, fields: { text } };
}
