import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { API_KEY, environmentFor, spawnMuster } from '../../bench/processes.js';
import { UNTRUSTED } from '../../shared/agents/tools/untrusted.js';
import { Slack, SLACK_PATH, textsOf } from '../delivery/support/slack.js';
import { aHome, aModel } from '../durability/support/serve.js';
import { apiOf } from '../support/api.js';
import {
  APPROVE,
  call,
  deferred,
  planned,
  startMuster,
  step,
  turnOf,
  type Script,
} from '../support/muster.js';
import { startModelServer } from '../support/model-server.js';
import { flatReport } from './support/report.js';
import { isWrite, startNotion, TOKEN, type Fault, type Notion } from './support/server.js';
import { text } from './support/workspace.js';

const PUBLISHED = planned([step('a')], { publish: [{ to: 'notion' }] });
const integration = ({ url }: Notion, settings: object) => ({
  kind: 'notion',
  url,
  auth: { type: 'bearer', token: 'INTEGRATION_NOTION' },
  settings,
});

async function withNotion(
  script: Script,
  use: 'parent' | 'progress',
  environment: Record<string, string> = {},
) {
  const notion = await startNotion();
  const MUSTER_ALLOW_HOSTS = [notion.host, environment.MUSTER_ALLOW_HOSTS ?? []].flat().join();
  const muster = await startMuster(script, { ...environment, INTEGRATION_NOTION: TOKEN, MUSTER_ALLOW_HOSTS });
  await muster.put('/integrations/notion', integration(notion, { [use]: notion.parent }));
  const { workspace } = notion;
  const pages = () =>
    workspace
      .live(notion.parent)
      .map((page) => [workspace.titleOf(page), ...workspace.outline(page.id)].join('\n'));
  return { muster, notion, workspace, pages };
}

describe('a report of 1,000 blocks', () => {
  it('arrives whole and in order, through 429s and a SIGKILL halfway', async () => {
    const { markdown, outline } = flatReport(1_000);
    const [notion, home] = [await startNotion(), aHome()];
    const model = await aModel(({ agent }) => (agent === 'reviewer' ? APPROVE : markdown));
    async function serve() {
      const settings = { INTEGRATION_NOTION: TOKEN, MUSTER_ALLOW_HOSTS: notion.host };
      const server = spawnMuster(home, { ...environmentFor(model.url), ...settings });
      onTestFinished(async () => void (await server.end('SIGKILL')));
      return { ...server, ...apiOf({ url: await server.url }, API_KEY) };
    }
    const first = await serve();
    await first.put('/integrations/notion', integration(notion, { parent: notion.parent }));
    let writes = 0;
    notion.rate = 2;
    notion.fault = async (request) => {
      if (!isWrite(request) || ++writes !== 5) return undefined;
      await first.end('SIGKILL');
      return { applied: true };
    };
    const { id } = await first.post('/tasks', PUBLISHED);
    await first.exited;

    const task = await (await serve()).finished(id);

    const { workspace, seen } = notion;
    expect(task.status).toBe('completed');
    expect(workspace.live(notion.parent).map((page) => workspace.outline(page.id))).toEqual([outline]);
    const throttled = seen.flatMap(({ status, at }, index) =>
      status === 429 ? [seen[index + 1]!.at - at] : [],
    );
    expect(throttled.length).toBeGreaterThan(0);
    expect(Math.min(...throttled)).toBeGreaterThanOrEqual(990);
    // Ten writes, the parent read on admission and on publishing, the title, and five pages read after the crash.
    expect([writes, seen.length - throttled.length]).toEqual([10, 18]);
  }, 120_000);
});

describe('a page whose creation ends in doubt', () => {
  it.each([409, 524])('is made once after a %i, though the look for it must wait', async (status) => {
    const script: Script = ({ agent }) => (agent === 'reviewer' ? APPROVE : 'Words.');
    const { muster, notion, pages } = await withNotion(script, 'parent');
    const throttles = Array<Fault>(4).fill({ status: 529 });
    const doubts: Fault[] = [{ status, applied: true }];
    notion.fault = (request) => (isWrite(request) ? doubts.pop() : doubts[0] ? undefined : throttles.pop());

    const task = await muster.run(PUBLISHED);

    expect([task.status, throttles, pages().length]).toEqual(['completed', [], 1]);
  });
});

describe('a progress page', () => {
  it('follows a task at a bounded pace, is made once, and calls nothing done that the gate has not passed', async () => {
    const [early, last] = [deferred<string>(), deferred<string>()];
    const { muster, notion, pages } = await withNotion(
      ({ subtask }) => (subtask === 'last' ? last : early).promise,
      'progress',
    );
    notion.fault = ({ route }) => (route === 'POST pages' ? { status: 504, applied: true } : undefined);
    const ids = Array.from({ length: 20 }, (_, n) => `s${n}`);

    const { id } = await muster.post('/tasks', planned([...ids.map((one) => step(one)), step('last', ids)]));
    // The page is made before any step ends, so that a second write is needed while the task still runs.
    await expect.poll(pages).toHaveLength(1);
    early.resolve('Unreviewed words.');
    await expect
      .poll(() => pages()[0])
      .toContain('s19 (analysis): finished, not approved\nlast (analysis): running');
    last.resolve('More unreviewed words.');

    await expect.poll(() => pages()[0]).toContain(`A goal: finished, not approved (${id})`);
    expect(pages()).toEqual([expect.stringContaining('Nothing passed the gate.\n21 of 21')]);
    expect(pages()[0]).not.toMatch(/done|words/);
    const times = notion.seen
      .filter(({ route }) => /^(POST pages|PATCH blocks\/ID)$/.test(route))
      .map(({ at }) => at);
    expect(times.length).toBeLessThanOrEqual(4);
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(3_000);
    expect(muster.errors.splice(0)).toMatchObject([{ subscriber: 'progress' }]);
  });

  it('holds up no task while Notion hangs', async () => {
    const asked = deferred<void>();
    const { muster, notion } = await withNotion(() => asked.promise.then(() => 'Done.'), 'progress');
    const answer = deferred<undefined>();
    notion.fault = () => (asked.resolve(), answer.promise);

    const task = await muster.run(planned([step('a'), step('b', ['a'])]));

    expect([task.status, notion.seen[0]!.status]).toEqual(['completed', undefined]);
    answer.resolve(undefined);
  });
});

describe('the notion agent', () => {
  it('reads rows as untrusted text, and changes them once a person agrees', async () => {
    const { muster, workspace } = await withNotion(
      (request) =>
        [
          call('notion__read_database', { database }),
          call('notion__update_rows', { database, rows: [{ id: row, values: { State: 'Done' } }] }),
          'Closed.',
        ][turnOf(request)]!,
      'parent',
    );
    const { id: database, source } = workspace.addDatabase({ Name: 'title', State: 'status' });
    const row: string = workspace.createPage({
      parent: { data_source_id: source },
      properties: { Name: { title: text('Plums') } },
    }).id;

    const { id, open_escalations } = await muster.run(planned([step('a', [], { agent: 'notion' })]));
    expect(workspace.node(row).content.State).toBeUndefined();
    await muster.post(`/escalations/${open_escalations[0].id}/resolve`, { answer: 'yes' });

    expect((await muster.finished(id)).status).toBe('completed');
    expect(workspace.node(row).content.State.status.name).toBe('Done');
    const read: string = muster.callsOf('a')[1]!.body.messages.at(-1).content;
    expect([read.startsWith(UNTRUSTED), read.includes('Plums')]).toEqual([true, true]);
  });
});

describe('the weekly report', () => {
  it('is accepted with a search provider, and tells Slack when its token has been revoked', async () => {
    const slack = new Slack();
    const outside = await startModelServer((request) => ({
      status: slack.answer(request).status,
      chunks: ['ok'],
    }));
    onTestFinished(() => outside.close());
    const { origin, host } = new URL(outside.url);
    const environment = {
      SEARXNG_URL: origin,
      INTEGRATION_SLACK: origin + SLACK_PATH,
      MUSTER_ALLOW_HOSTS: host,
    };
    const { muster, notion } = await withNotion(() => 'Unused.', 'parent', environment);
    await muster.post('/notifications', { slack_secret: 'INTEGRATION_SLACK' });
    await muster.put(
      '/schedules/weekly',
      readFileSync('examples/schedules/weekly-notion-report.yaml', 'utf8'),
    );
    await expect.poll(() => slack.messages).toHaveLength(1);
    notion.token = 'another';

    muster.skip(7 * 86_400_000);
    await muster.restart();

    await expect
      .poll(() => slack.messages.flatMap(textsOf).join(), { timeout: 50_000 })
      .toMatch(/weekly[^]*401/);
    expect(muster.model.requests).toEqual([]);
  });
});
