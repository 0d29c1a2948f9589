/** Runs of an outside runner, whose every request is made here: one finished, one in hand and one on offer. */
import { expect } from 'vitest';
import { MusterClient, type Claim } from '../../../clients/sdk/index.js';
import { changes, CLAUDE } from '../../runners/support/by-hand.js';
import { apiOf } from '../../support/api.js';
import { planned, step } from '../../support/muster.js';
import type { Stage } from './stages.js';

const PROFILE = { name: 'desktop', programs: [CLAUDE], labels: [], slots: 1, runs: [] };
const SPENT = { input_tokens: 900, output_tokens: 100, cost_usd: 0.25, model: 'm', complete: true };

export const RUNNERS_FILES = { 'notes.md': 'Written on a runner.\n' };

/** What a runner has on its own disk while it works. */
export interface RunInHand extends Pick<Claim, 'run_id' | 'token'> {
  readonly key: string;
}

const clientOf = ({ url }: Stage, apiKey: string) => new MusterClient({ url, apiKey, maxRetries: 0 });

export async function beginNextRun(stage: Stage, key: string): Promise<RunInHand> {
  const client = clientOf(stage, key);
  let claim: Claim | null = null;
  await expect.poll(async () => ({ claim } = await client.pollRunner(PROFILE)).claim).not.toBeNull();
  const { run_id, token, order } = claim! as Claim;
  const { downloads } = await client.createTransfers(run_id, { token, downloads: [order] });
  expect(await (await fetch(downloads[0]!)).json()).toMatchObject({ kind: 'program' });
  await client.sendHeartbeat(run_id, { token, activity: 'Write notes.md' });
  return { run_id, token, key };
}

export async function handIn(stage: Stage, { run_id, token, key }: RunInHand): Promise<void> {
  const client = clientOf(stage, key);
  const tools = [{ name: 'Write', detail: 'notes.md' }];
  const bytes = Buffer.from(JSON.stringify({ v: 1, answer: 'Done.', tools, ...changes(RUNNERS_FILES) }));
  const result = await client.uploadResult(run_id, token, new Uint8Array(bytes));
  await client.finishRun(run_id, { token, outcome: { result }, spent: SPENT, isolation: 'none' });
}

export async function storeRuns(stage: Stage) {
  const api = apiOf(stage, stage.key);
  const { secret: key } = await api.post('/keys', { name: 'desktop', role: 'runner' });
  await api.put('/agents/outside', { role: 'code', prompt: 'Be brief.', runner: 'any' });
  async function offer(): Promise<string> {
    // A runner that is online and busy, so that the run is offered and no person is asked.
    await clientOf(stage, key).pollRunner({ ...PROFILE, runs: ['busy'] });
    const { id } = await api.post('/tasks', planned([step('away', [], { agent: 'outside' })]));
    await api.until(id, ({ subtasks }) => subtasks[0].status === 'blocked');
    return id;
  }

  const ran = await offer();
  await handIn(stage, await beginNextRun(stage, key));
  expect(await api.finished(ran)).toMatchObject({ status: 'completed' });
  const claimed = await offer();
  const run = await beginNextRun(stage, key);
  return { tasks: { ran, claimed, offered: await offer() }, run };
}
