/** It changes the clock and uses aws-sdk-client-mock, so it has a process to itself. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { restore } from '../../local/backup/restore.js';
import { sha256 } from '../../shared/hash.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import { apiOf } from '../support/api.js';
import type { ModelServer } from '../support/model-server.js';
import { download, planned, step, turnOf } from '../support/muster.js';
import { expectAnswers, type Answers } from './support/answers.js';
import { runClockFrom, stopClockAt } from './support/clock.js';
import { aFolder, FILES, FIXTURES, unpack, unzipped } from './support/files.js';
import { answer, putMcpServer, readingOf } from './support/journals.js';
import { showOnlyErrors } from './support/logs.js';
import { beginNextRun, handIn, RUNNERS_FILES } from './support/runs.js';
import { DOUBLE, PAGE, startModel } from './support/script.js';
import { startAws, startLocal, type Stage } from './support/stages.js';

// The site that the fixtures name is gone, and its port may be another's. Its page must come from the cache.
vi.mock('../../shared/web/fetch-page.js', async (original) => ({
  ...(await original<object>()),
  fetchPage: () => Promise.reject(new Error('The page was not in the cache.')),
}));

/** How long the upgrade takes. By then every lease has run out. */
const DOWNTIME_MS = 20 * 60_000;

const NEVER_COMPLETED = ['cancelled', 'deleted', 'erased'];

const versions = readdirSync(FIXTURES);
showOnlyErrors();

async function finishEverything(stage: Stage, { tasks, run, page, answers }: Answers, model: ModelServer) {
  const api = apiOf(stage, stage.key);
  await putMcpServer(api, new URL(model.url).origin);
  for (const id of [tasks.paused, tasks.forked]) await api.post(`/tasks/${id}/resume`);
  await api.post(`/tasks/${tasks.broke}/budget`, { max_tokens: 1_000_000 });
  await api.post(`/tasks/${tasks.failed}/subtasks/fail/retry`);
  for (const [id, text] of [
    [tasks.escalated, 'The first.'],
    [tasks.approving, 'approve'],
    [tasks.long, 'approve'],
    [tasks.compacted, 'It is.'],
    [tasks.unsure, 'It took effect.'],
  ])
    await answer(api, id!, text!);
  await handIn(stage, await beginNextRun(stage, run.key));
  const reread = (await api.post('/tasks', readingOf(page))).id;
  const revived = (await api.post(`/tasks/${tasks.archived}/subtasks/old/fork`)).id;
  const repeated = (await api.post('/tasks', planned([step('cached', [], { agent: 'own', cache: true })])))
    .id;

  for (const [name, id] of Object.entries({ ...tasks, revived, repeated, reread }))
    if (!NEVER_COMPLETED.includes(name))
      expect(await api.finished(id), name).toMatchObject({ status: 'completed' });

  const fresh = await download(await api.get(`/tasks/${tasks.flying}`));
  expect(fresh.files['double.mjs']).toBe(DOUBLE);
  expect(await verifyPackage(fresh.zip)).toMatchObject({ ok: true });
  const packaged = await api.get(`/tasks/${tasks.packaged}`);
  expect(sha256((await download(packaged)).zip)).toBe(packaged.result.package_sha256);
  for (const id of [tasks.ran, tasks.claimed, tasks.offered]) {
    expect((await download(await api.get(`/tasks/${id}`))).files).toEqual(RUNNERS_FILES);
    // One run each, charged what its runner reported.
    expect((await api.get(`/tasks/${id}/subtasks/away`)).executions).toMatchObject([
      { usage: { calls: 1, input_tokens: 900 } },
    ]);
  }
  expect((await api.get(`/tasks/${reread}`)).result.output).toContain(PAGE);

  const callsOf = (subtask: string) => model.requests.filter((call) => call.subtask === subtask);
  const turnsOf = (subtask: string) => callsOf(subtask).map(turnOf);
  // No reply that was stored is bought again.
  expect(['flight', 'ask', 'one', 'fine', 'effect'].map(turnsOf)).toEqual([[1], [1], [], [], [2]]);
  const { subtasks } = answers[`/tasks/${tasks.compacted}`] as any;
  const { steps } = answers[`/tasks/${tasks.compacted}/executions/${subtasks[0].execution_id}`] as any;
  const digest = steps.findLast(({ type }: any) => type === 'compaction');
  // The loop goes on from its stored digest, and the call whose outcome was unknown is not sent again.
  expect(callsOf('loop').map(({ body }) => body.messages[1].content)).toEqual([
    expect.stringContaining(digest.text),
  ]);
  expect(model.requests.filter(({ path }) => path === '/mcp')).toEqual([]);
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
    const reader = await startLocal(dataDir, [model.url], { idle: true });
    await expectAnswers(reader, recorded);
    await handIn(reader, recorded.run);
    await reader.stop();

    runClockFrom(Date.now() + DOWNTIME_MS);
    await finishEverything(await startLocal(dataDir, [model.url, recorded.page]), recorded, model);
  });

  it('is read back from its DynamoDB items and S3 objects, and finished', async () => {
    const recorded: Answers = unpack(pathOf(FILES.awsAnswers));
    const model = await startModel();

    stopClockAt(Date.parse(recorded.read_at));
    const aws = await startAws([model.url, recorded.page], unpack(pathOf(FILES.awsItems)));
    await expectAnswers(aws, recorded);
    await handIn(aws, recorded.run);

    runClockFrom(Date.now() + DOWNTIME_MS);
    await aws.sweep();
    aws.work();
    await finishEverything(aws, recorded, model);
  });

  it('has a package that still verifies', async () => {
    expect(await verifyPackage(readFileSync(pathOf(FILES.package)))).toMatchObject({ ok: true });
  });
});
