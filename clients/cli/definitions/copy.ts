import type { MusterClient } from '../../sdk/index.js';
import { take } from '../output/list.js';

/** Makes one deployment's own agents and templates the same as another's. */
export async function copyDefinitions(from: MusterClient, to: MusterClient): Promise<void> {
  const files = [];
  for (const { name } of await take(Infinity, (page) => from.iterateAgents({ ...page, origin: 'own' }))) {
    const { format, source } = await from.getAgent(name);
    files.push({ path: `${name}.${format === 'markdown' ? 'md' : format}`, text: source });
  }
  for (const { name } of await take(Infinity, (page) => from.iterateTemplates({ ...page, origin: 'own' })))
    files.push({ path: `templates/${name}.md`, text: (await from.getTemplate(name)).text });
  await to.pushDefinitions({ files, prune: true });
}
