import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { APPROVE, lastMessage, planned, step } from '../support/muster.js';
import { startJourney } from './support/journey.js';
import { controls, isRehearsal } from './support/rehearsed-host.js';

const MINUTE_MS = 60_000;
const SOON = { timeout: 60_000 };

describe('a schedule', () => {
  it('starts a workflow at its time, whose end fires another that cannot fire itself', async () => {
    const muster = await startJourney(({ agent }) => (agent === 'reviewer' ? APPROVE : 'All quiet.'));
    const due = new Date(Math.ceil((Date.now() + MINUTE_MS / 2) / MINUTE_MS) * MINUTE_MS);
    const firingsOf = async (name: string): Promise<any[]> =>
      (await muster.get(`/schedules/${name}`)).firings;
    const statusesOf = (name: string) => async () => (await firingsOf(name)).map(({ status }) => status);
    await muster.put('/workflows/digest', {
      subtasks: [step('sum', [], { instructions: 'Sum up the day until {{ inputs.until }}.' })],
    });
    await muster.put(
      '/schedules/daily',
      `cron: ${due.getUTCMinutes()} ${due.getUTCHours()} * * *\nworkflow: digest\ninputs:\n  until: '{{ firing.to }}'\nbudget: {max_usd: 1}`,
    );
    await muster.put(
      '/schedules/follow-up',
      planned([step('a')], {
        goal: 'Act on this: {{ task.output }}',
        on: { types: ['task.completed', 'task.failed'], match: { 'task.workflow': ['digest', ''] } },
        files: [{ path: 'notes.md', content: 'Notes.' }],
        checks: [{ name: 'runs', command: ['node', '--version'] }],
      }),
    );

    await muster.host.fireSchedulesLater(due.getTime() - Date.now() + 1_000);

    await expect.poll(statusesOf('follow-up'), SOON).toEqual(['skipped', 'started']);
    const [[daily], [own, followUp]] = [await firingsOf('daily'), await firingsOf('follow-up')];
    expect(await muster.get(`/tasks/${daily.task_id}`)).toMatchObject({
      schedule: 'daily',
      budget: { max_usd: 1 },
    });
    expect(lastMessage(muster.callsOf('sum')[0])).toContain(`until ${due.toISOString()}.`);
    expect((await muster.get(`/tasks/${followUp.task_id}`)).goal).toBe('Act on this: All quiet.');
    expect(own.causes).toEqual(['daily', 'follow-up']);

    await muster.delete('/schedules/follow-up');
    await muster.post('/schedules/daily/pause');
    const byHand = await muster.post('/schedules/daily/fire');
    await muster.finished(byHand.task_id);

    expect(byHand).toMatchObject({
      from: daily.to > byHand.to ? byHand.to : daily.to,
      previous_task_id: daily.task_id,
    });
    const announced = async () =>
      (await muster.host.busEvents())
        .filter(({ type, project }) => type === 'schedule.fired' && project === muster.project)
        .map(({ data }) => data.task_id);
    await expect
      .poll(announced, SOON)
      .toEqual(expect.arrayContaining([daily.task_id, followUp.task_id, byHand.task_id]));
    expect((await muster.get('/tasks')).items).toHaveLength(3);
  });

  // The rehearsal's stack accepts the source acme.tickets, for the default project alone.
  it.runIf(isRehearsal)(
    'starts one task for an event that another system puts, where the deployer allows it',
    async () => {
      const muster = await startJourney(() => 'A bug.');
      const plan = `plan: ${JSON.stringify({ subtasks: [step('a')] })}`;
      for (const api of [muster, muster.owner])
        await api.put('/schedules/triage', readFileSync('examples/schedules/triage.yaml', 'utf8') + plan);
      onTestFinished(() => muster.owner.delete('/schedules/triage'));
      const put = (source: string, project: string, id: string) =>
        controls.putEvent(source, 'ticket.opened', {
          project,
          id,
          data: { title: `Ticket ${id}`, body: '{{ task.output }}' },
        });
      const firings = async (): Promise<any[]> => (await muster.owner.get('/schedules/triage')).firings;

      await put('acme.tickets', muster.project, '1');
      await put('acme.others', 'default', '2');
      for (const id of ['3', '3', '3', '4']) await put('acme.tickets', 'default', id);

      await expect
        .poll(async () => (await firings()).map(({ status }) => status))
        .toEqual(['started', 'started']);
      const goals: string[] = [];
      for (const { task_id } of await firings()) goals.push((await muster.owner.finished(task_id)).goal);
      expect(goals.sort()).toEqual(
        ['3', '4'].map((id) => expect.stringContaining(`Ticket ${id}\n\n{{ task.output }}`)),
      );
      expect([(await firings()).length, (await muster.get('/tasks')).items]).toEqual([2, []]);
    },
  );
});
