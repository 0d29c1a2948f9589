import { parseDocument } from 'yaml';
import type { Agent } from '../../../sdk/index.js';

const FRONT_MATTER = /^(\s*---[ \t]*\r?\n)((?:.*\r?\n)*?)(---[ \t]*(?:\r?\n[^]*)?)$/;

/** The definition as it was written, comments and all, with another model or with none of its own. */
export function withModel(
  { source, format }: Pick<Agent, 'source' | 'format'>,
  model: string | undefined,
): string {
  const parts = format === 'markdown' ? FRONT_MATTER.exec(source) : [];
  if (!parts) return model ? `---\nmodel: ${JSON.stringify(model)}\n---\n${source}` : source;
  const [, before = '', fields = source, after = ''] = parts;
  const document = parseDocument(fields);
  if (model) document.set('model', model);
  else if (document.has('model')) document.delete('model');
  return format === 'json'
    ? JSON.stringify(document, null, 2)
    : before + document.toString({ lineWidth: 0 }) + after;
}
