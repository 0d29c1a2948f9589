import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { secretPrefixOf } from '../../shared/integrations/secrets.js';
import { MIXED_REPORT } from '../notion/support/report.js';
import { createNotion, isWrite, TOKEN } from '../notion/support/server.js';
import type { ModelScript } from '../support/model-server.js';
import { APPROVE, lastMessage, planned, step } from '../support/muster.js';
import { startJourney } from './support/journey.js';

const WEEKLY = readFileSync('examples/schedules/weekly-notion-report.yaml', 'utf8');
/** A journey's deployment has no search provider. */
const SOURCED = WEEKLY.replace('inputs:\n', 'inputs:\n  sources: [https://nodejs.example/blog]\n');
const WEEK_MS = 7 * 86_400_000;
const SOON = { timeout: 90_000, interval: 250 };

/** A function can reach only the model's server, so that plays Notion too. */
async function withNotion(script: ModelScript) {
  const notion = createNotion();
  const muster = await startJourney(async (request) => {
    if (request.path.startsWith('/notion/')) return (await notion.serve(request))!;
    return request.agent === 'reviewer' ? APPROVE : script(request);
  });
  const token = `${secretPrefixOf(muster.project)}NOTION`;
  await muster.host.storeSecret(token, TOKEN);
  const url = `${muster.host.modelOrigin}/notion`;
  const connect = (settings: object) =>
    muster.put('/integrations/notion', { kind: 'notion', url, auth: { type: 'bearer', token }, settings });
  return { muster, notion, workspace: notion.workspace, connect };
}

describe('Notion', () => {
  it('gets a report of 1,000 blocks through a lost answer, and shows the progress of its task', async () => {
    const { muster, notion, workspace, connect } = await withNotion(() => MIXED_REPORT.markdown);
    const [parent, progress] = [workspace.addPage(), workspace.addPage()];
    await connect({ parent, progress });
    let appends = 0;
    notion.fault = ({ route }) =>
      route === 'PATCH blocks/ID/children' && ++appends === 3 ? { status: 504, applied: true } : undefined;

    const task = await muster.run(planned([step('a')], { publish: [{ to: 'notion' }] }));

    const [page, ...others] = workspace.live(parent);
    expect([workspace.outline(page!.id), others]).toEqual([MIXED_REPORT.outline, []]);
    expect(task.publications[0].url).toContain(page!.id.replaceAll('-', ''));
    await expect
      .poll(() => workspace.live(progress).map(workspace.titleOf), SOON)
      .toEqual([`A goal: done (${task.id})`]);
    expect(notion.seen.filter(isWrite)).toHaveLength(MIXED_REPORT.fewestWrites + 1);
  }, 180_000);

  it('gets one page for each firing of the weekly report, which is refused without access', async () => {
    let reports = 0;
    const { muster, workspace, connect } = await withNotion(({ subtask }) => {
      if (subtask === 'questions') return '["What was released?"]';
      return subtask === 'report' ? `Report number ${++reports}.` : 'Notes.';
    });
    const parent = workspace.addPage();
    const refusal = async (source = SOURCED) =>
      JSON.stringify((await muster.request('PUT', '/schedules/weekly', source)).body);
    expect(await refusal(WEEKLY)).toContain('set SEARXNG_URL or BRAVE_API_KEY');
    expect(await refusal()).toContain('muster integrations add');
    await connect({ parent: crypto.randomUUID() });
    expect(await refusal()).toContain('••• > Connections');
    await connect({ parent });
    const { next_firings } = await muster.put('/schedules/weekly', SOURCED);

    const tasks: any[] = [];
    for (const week of [0, 1]) {
      await muster.host.fireSchedulesLater(
        Date.parse(next_firings[0]) + week * WEEK_MS - Date.now() + 7_200_000,
      );
      const firings = async (): Promise<any[]> =>
        (await muster.get('/schedules/weekly')).firings.filter(({ status }: any) => status === 'started');
      await expect.poll(firings, SOON).toHaveLength(week + 1);
      tasks.push(await muster.finished((await firings())[0].task_id));
    }

    const monday = (week: number) =>
      new Date(Date.parse(next_firings[0]) + week * WEEK_MS).toISOString().slice(0, 10);
    const pages = workspace.live(parent);
    expect(pages.map(workspace.titleOf)).toEqual(
      [0, 1].map((week) => `Node.js, ${monday(week - 1)} to ${monday(week)}`),
    );
    expect(workspace.outline(pages[1]!.id)).toEqual([
      'paragraph Report number 2.',
      'divider',
      `paragraph Written by Muster for the schedule weekly, as ${tasks[1].id}.`,
    ]);
    const second = lastMessage(muster.callsOf('questions')[1]);
    expect(second).toContain(`from ${monday(0)} to ${monday(1)}`);
    expect(second).toContain('Report number 1.');
    await muster.delete('/schedules/weekly');
  }, 240_000);
});
