/** It changes the clock and uses aws-sdk-client-mock, so it has a process to itself. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { restore } from '../../local/backup/restore.js';
import { sha256 } from '../../shared/hash.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import { apiOf } from '../support/api.js';
import type { ModelServer } from '../support/model-server.js';
import { download, planned, step, turnOf } from '../support/muster.js';
import { expectAnswers, type Answers } from './support/answers.js';
import { runClockFrom, stopClockAt } from './support/clock.js';
import { aFolder, FILES, FIXTURES, unpack, unzipped } from './support/files.js';
import { showOnlyErrors } from './support/logs.js';
import { DOUBLE, startModel } from './support/script.js';
import { startAws, startLocal, type Stage } from './support/stages.js';

/** How long the upgrade takes. By then every lease has run out. */
const DOWNTIME_MS = 20 * 60_000;

const versions = readdirSync(FIXTURES);
showOnlyErrors();

async function finishEverything(stage: Stage, { tasks }: Answers, model: ModelServer) {
  const api = apiOf(stage, stage.key);
  for (const id of [tasks.paused, tasks.forked]) await api.post(`/tasks/${id}/resume`);
  await api.post(`/tasks/${tasks.broke}/budget`, { max_tokens: 1_000_000 });
  await api.post(`/tasks/${tasks.failed}/subtasks/fail/retry`);
  for (const [id, answer] of [
    [tasks.escalated, 'The first.'],
    [tasks.approving, 'approve'],
  ]) {
    const [{ id: escalation }] = (await api.get(`/tasks/${id}`)).open_escalations;
    await api.post(`/escalations/${escalation}/resolve`, { answer });
  }
  const revived = (await api.post(`/tasks/${tasks.archived}/subtasks/old/fork`)).id;
  const repeated = (await api.post('/tasks', planned([step('cached', [], { agent: 'own', cache: true })])))
    .id;

  const { paused, forked, broke, failed, escalated, approving, flying } = tasks;
  for (const [name, id] of Object.entries({
    paused,
    forked,
    broke,
    failed,
    escalated,
    approving,
    flying,
    revived,
    repeated,
  }))
    expect(await api.finished(id!), name).toMatchObject({ status: 'completed' });

  const fresh = await download(await api.get(`/tasks/${flying}`));
  expect(fresh.files['double.mjs']).toBe(DOUBLE);
  expect(await verifyPackage(fresh.zip)).toMatchObject({ ok: true });
  const packaged = await api.get(`/tasks/${tasks.packaged}`);
  expect(sha256((await download(packaged)).zip)).toBe(packaged.result.package_sha256);
  const turnsOf = (subtask: string) => model.requests.filter((call) => call.subtask === subtask).map(turnOf);
  // No reply that was stored is bought again.
  expect(['flight', 'ask', 'one', 'fine'].map(turnsOf)).toEqual([[1], [1], [], []]);
  await stage.tidy();
}

it('has fixtures of this version', () => {
  expect(versions, 'Run: npm run record:fixtures').toContain(
    JSON.parse(readFileSync('package.json', 'utf8')).version,
  );
});

describe.each(versions)('what version %s wrote', { timeout: 300_000 }, (version) => {
  const pathOf = (file: string) => join(FIXTURES, version, file);

  async function restored(): Promise<string> {
    const dataDir = join(aFolder(), 'data');
    await restore({ dataDir, file: pathOf(FILES.backup), signal: new AbortController().signal });
    return dataDir;
  }

  it.each([
    ['data folder', async () => unzipped(readFileSync(pathOf(FILES.dataFolder)))],
    ['backup', restored],
  ])('is read back from its %s, and finished', async (_, open) => {
    const recorded: Answers = unpack(pathOf(FILES.localAnswers));
    const [dataDir, model] = [await open(), await startModel()];

    stopClockAt(Date.parse(recorded.read_at));
    const reader = await startLocal(dataDir, model.url, { idle: true });
    await expectAnswers(reader, recorded);
    await reader.stop();

    runClockFrom(Date.now() + DOWNTIME_MS);
    await finishEverything(await startLocal(dataDir, model.url), recorded, model);
  });

  it('is read back from its DynamoDB items and S3 objects, and finished', async () => {
    const recorded: Answers = unpack(pathOf(FILES.awsAnswers));
    const model = await startModel();

    stopClockAt(Date.parse(recorded.read_at));
    const aws = await startAws(model.url, unpack(pathOf(FILES.awsItems)));
    await expectAnswers(aws, recorded);

    runClockFrom(Date.now() + DOWNTIME_MS);
    await aws.sweep();
    aws.work();
    await finishEverything(aws, recorded, model);
  });

  it('has a package that still verifies', async () => {
    expect(await verifyPackage(readFileSync(pathOf(FILES.package)))).toMatchObject({ ok: true });
  });
});
