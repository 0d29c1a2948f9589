import { onTestFinished } from 'vitest';
import { startModelServer, type ModelScript } from '../../support/model-server.js';
import { APPROVE, planned, startMuster, step } from '../../support/muster.js';
import { aWiki, WIKI_TOKEN, wikiAt } from './wiki.js';

export const TEXT = 'one\ntwo\nthree';

export const reportTo = (to: string, more: object = {}) =>
  planned([step('a')], { publish: [{ to }], ...more });

/** A server whose default project has the integrations `wiki` and `pages`, which lead to one service. */
export async function startWithWiki(
  script: ModelScript = ({ agent }) => (agent === 'reviewer' ? APPROVE : TEXT),
) {
  const wiki = aWiki();
  const server = await startModelServer(wiki.serve);
  onTestFinished(server.close);
  const { origin, host } = new URL(server.url);
  const muster = await startMuster(script, {
    MUSTER_ADAPTERS: 'examples/adapter/wiki.mjs, test/integrations/support/pages.mjs',
    MUSTER_ALLOW_HOSTS: host,
    INTEGRATION_WIKI: WIKI_TOKEN,
    INTEGRATION_WRONG: 'not-the-token',
  });
  await muster.put('/integrations/wiki', wikiAt(origin));
  await muster.put('/integrations/pages', wikiAt(origin, undefined, { kind: 'pages' }));
  return { muster, wiki, origin, titles: () => [...wiki.pages.values()].map(({ title }) => title) };
}
