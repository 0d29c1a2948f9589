/** The adapter over the real `fetch` of integrations, with steps kept in memory and no waits. */
import type { Connection, Publication } from '../../../shared/integrations/adapter.js';
import { createFetch } from '../../../shared/integrations/http/fetch.js';
import adapter from '../../../shared/integrations/notion/adapter.js';
import { systemClock } from '../../../shared/ports/clock.js';
import { startNotion, TOKEN } from './server.js';

const TASK = {
  id: 'task_1',
  title: 'A goal',
  goal: 'A *goal* {{ date }}',
  schedule: null,
  firing: null,
  input: null,
};

export async function connected() {
  const notion = await startNotion();
  const { signal } = new AbortController();
  const sleep = async () => {};
  const fetch = createFetch({
    ...adapter,
    signal,
    allowHosts: [notion.host],
    clock: { ...systemClock, sleep },
    authenticator: {
      origin: notion.url,
      sign: ({ headers }) => headers.set('authorization', `Bearer ${TOKEN}`),
    },
  });
  const settings = { parent: notion.parent };
  const connection: Connection<typeof settings> = {
    name: 'notion',
    url: notion.url,
    settings,
    fetch,
    signal,
    sleep,
    secret: () => '',
  };
  const { options, admit, publish } = adapter.publisher!;
  const steps = new Map<string, string | undefined>();
  const crash = { afterSteps: Infinity };

  const step: Publication['step'] = async (name, work) => {
    if (steps.get(name) === undefined) {
      const mayHaveRun = steps.has(name);
      steps.set(name, undefined);
      const value = await work({ mayHaveRun });
      if (--crash.afterSteps === 0) throw new Error('Crashed.');
      steps.set(name, JSON.stringify(value));
    }
    return JSON.parse(steps.get(name)!);
  };

  return {
    notion,
    workspace: notion.workspace,
    /** The step of this number does its work, and stores no result. */
    crash,
    check: () => adapter.check(connection),
    admit: (given: object) => admit!(connection, options.parse(given), { commit: null, input: null }),
    publish: (markdown: string, given: object = {}) =>
      publish(connection, {
        key: 'key',
        task: TASK,
        options: options.parse(given),
        step,
        document: async () => markdown,
      } as never),
    tool(name: string, given: object) {
      const tool = adapter.tools!.find((candidate) => candidate.name === name)!;
      return tool.run(tool.parameters.parse(given), connection);
    },
    /** The title and the outline of each page under a parent. */
    pages: (parent = notion.parent) =>
      notion.workspace
        .live(parent)
        .map((page) => [notion.workspace.titleOf(page), ...notion.workspace.outline(page.id)]),
  };
}
