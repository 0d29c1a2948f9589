/** The JSON Schema that an asker gives for its answer. */
import { parseStructured, type Parsed } from '../../models/structured.js';
import type { JsonSchema } from '../../ports/models.js';
import { compileSchema, describeFlaws } from '../json-schema.js';

/** The answer itself, or with a schema the bare JSON in it. */
export async function readAnswer(text: string, schema: string | null): Promise<Parsed<string>> {
  if (schema === null) return { ok: true, value: text };
  const compiled = await compileSchema(JSON.parse(schema) as JsonSchema);
  if ('flaws' in compiled) return { ok: false, problem: describeFlaws(compiled.flaws) };
  const parsed = parseStructured(text, compiled.parser);
  return parsed.ok ? { ok: true, value: JSON.stringify(parsed.value) } : parsed;
}
