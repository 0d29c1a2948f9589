import { expect } from 'vitest';
import { createAgentCatalog } from '../../shared/agents/catalog.js';
import { envelopeOf } from '../../shared/bus/envelope.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { deskBehind } from '../../shared/integrations/desk.js';
import { createModels } from '../../shared/models/index.js';
import type { Ports } from '../../shared/ports/index.js';
import { parseSettings } from '../../shared/settings.js';
import { createScheduler } from '../../shared/triggers/scheduler.js';
import { announceDue } from '../../shared/triggers/timetable.js';
import { startMuster, type Script } from './muster.js';

/** A server whose clock begins on Sunday, 6 January 2030, and moves when it is told to. */
export async function startClocked(script: Script = () => 'ok') {
  const muster = await startMuster(script);
  let aheadMs = 0;
  const ports = (): Ports => ({
    ...muster.ports,
    clock: { ...muster.ports.clock, now: () => Date.now() + aheadMs },
  });
  function goTo(time: string) {
    const stepMs = Date.parse(time) - ports().clock.now();
    muster.skip(stepMs);
    aheadMs += stepMs;
  }
  goTo('2030-01-06T00:00:00Z');
  const firingsOf = async (name: string): Promise<any[]> => (await muster.get(`/schedules/${name}`)).firings;
  async function firing(name: string, count: number) {
    await expect
      .poll(async () => (await firingsOf(name)).filter(({ status }) => status !== 'starting'), {
        timeout: 10_000,
        interval: 10,
      })
      .toHaveLength(count);
    return (await firingsOf(name))[0];
  }
  return {
    muster,
    goTo,
    firingsOf,
    firing,
    taskCount: async () => (await muster.get('/tasks?limit=1000')).items.length,
    /** Gives the firing that is due at that time. */
    async fireAt(name: string, time: string) {
      const before = await firingsOf(name);
      goTo(time);
      await announceDue(ports());
      await expect
        .poll(async () => (await firingsOf(name))[0]?.id, { timeout: 10_000, interval: 10 })
        .not.toBe(before[0]?.id);
      return firing(name, Math.min(20, before.length + 1));
    },
    /** As another process would run it, with nothing cached. */
    aScheduler(change: (real: Ports) => Ports = (real) => real) {
      const own = change(ports());
      const { models } = parseSettings({ OPENAI_BASE_URL: muster.model.url, MODEL_DEFAULT: 'test-model' });
      const sandbox = { probe: async () => 'none' };
      const scheduler = createScheduler({
        ports: own,
        tasks: new TaskStore(own),
        models: createModels(models),
        agents: createAgentCatalog(),
        sandbox,
        desk: deskBehind(() => Promise.reject(new Error('No task here uses an integration.'))),
      });
      return (type: string, id: string, data: Record<string, unknown>) =>
        scheduler(
          envelopeOf({
            id,
            type,
            project: 'default',
            subject: id,
            time: new Date(own.clock.now()).toISOString(),
            data,
          }),
          new AbortController().signal,
        );
    },
  };
}
