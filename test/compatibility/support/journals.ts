/** Tasks that stop for a person with rarer steps in their journals, which a later version must replay. */
import { expect } from 'vitest';
import { TOGGLE } from '../../mcp/support.js';
import type { Api } from '../../support/api.js';
import { planned, step } from '../../support/muster.js';

const AGENTS = {
  reader: { role: 'research', tools: ['fetch_url'] },
  looper: {
    tools: ['write_context', 'escalate'],
    compact_at_tokens: 1_000,
    // A call reserves so much of the budget that the size of its prompt is worth storing.
    max_output_tokens: 100_000,
  },
  careful: {
    tools: ['wait_for_mail', `everything__${TOGGLE}`],
    permissions: [{ effect: 'ask', tools: ['everything__*'] }],
  },
  checked: {
    role: 'code',
    checks: { before_finishing: [{ name: 'fine', command: ['node', '--eval', '0'] }] },
  },
};

export const readingOf = (page: string) =>
  planned([step('read', [], { agent: 'reader', instructions: `Fetch ${page}` })]);

export const putMcpServer = (api: Api, origin: string) =>
  api.put('/mcp-servers/everything', { url: `${origin}/mcp` });

export async function answer(api: Api, task: string, text: string): Promise<void> {
  const [{ id }] = (await api.get(`/tasks/${task}`)).open_escalations;
  await api.post(`/escalations/${id}/resolve`, { answer: text });
}

export async function storeJournals(api: Api, origin: string) {
  await putMcpServer(api, origin);
  for (const [name, fields] of Object.entries(AGENTS))
    await api.put(`/agents/${name}`, { role: 'analysis', prompt: 'Work.', ...fields });
  const start = async (id: string, agent: string, more = {}): Promise<string> =>
    (await api.post('/tasks', planned([step(id, [], { agent })], more))).id;
  const asked = (id: string, kind: string) =>
    api.until(id, ({ open_escalations }) => open_escalations[0]?.kind === kind);

  const page = `${origin}/page`;
  const read = await api.run(readingOf(page));
  expect(read).toMatchObject({ status: 'completed' });
  const checked = (await api.finished(await start('checked', 'checked'))).id;

  const compacted = await start('loop', 'looper', { budget: { max_tokens: 300_000 } });
  expect(await api.settled(compacted)).toMatchObject({ status: 'blocked' });
  await api.post(`/tasks/${compacted}/budget`, { max_tokens: 400_000 });

  const unsure = await start('effect', 'careful');
  await api.until(unsure, ({ subtasks }) => subtasks[0].status === 'blocked');
  await api.post(`/tasks/${unsure}/messages`, { to: 'effect', body: 'Go ahead.' });
  await asked(unsure, 'permission');
  await answer(api, unsure, 'yes');
  await asked(unsure, 'unknown_outcome');
  await answer(api, unsure, 'retry');
  await asked(unsure, 'unknown_outcome');
  return { tasks: { read: read.id, checked, compacted, unsure }, page };
}
