/** Writes this version's fixtures, all of them or none. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { backUp } from '../../local/backup/back-up.js';
import { apiOf } from '../support/api.js';
import { download } from '../support/muster.js';
import { readAnswers } from './support/answers.js';
import { runClockFrom, stopClockAt } from './support/clock.js';
import { aFolder, FILES, filesIn, FIXTURES, pack, unzipped } from './support/files.js';
import { missingRecords, missingSteps } from './support/kinds.js';
import { storeEverything } from './support/scenario.js';
import { showOnlyErrors } from './support/logs.js';
import { startModel } from './support/script.js';
import { startAws, startLocal } from './support/stages.js';

const BEGINNING_MS = Date.parse('2025-01-06T09:00:00Z');
/** Long enough for the activity feed to show all that was written. */
const SETTLING_MS = 30_000;

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const folder = join(FIXTURES, version);
if (existsSync(folder))
  throw new Error(
    `${folder} exists, and a released version's fixtures never change. Raise the version first.`,
  );

const written = new Map<string, Uint8Array>();
showOnlyErrors();

it('fills a data folder', async () => {
  runClockFrom(BEGINNING_MS);
  const [dataDir, model] = [aFolder(), await startModel({ isWriting: true })];
  const cast = await storeEverything(await startLocal(dataDir, [model.url]), model);
  const zip = zipSync(filesIn(dataDir), { level: 9 });

  stopClockAt(Date.now() + SETTLING_MS);
  const file = join(aFolder(), FILES.backup);
  const copy = unzipped(zip);
  const reader = await startLocal(copy, [model.url], { idle: true });
  await backUp({ dataDir: copy, file, signal: new AbortController().signal });
  const packaged = await apiOf(reader, reader.key).get(`/tasks/${cast.tasks.packaged}`);
  written.set(FILES.dataFolder, zip);
  written.set(FILES.backup, readFileSync(file));
  written.set(FILES.package, (await download(packaged)).zip);
  const answers = await readAnswers(reader, cast);
  expect(missingSteps(answers), 'No journal has these steps').toEqual([]);
  written.set(FILES.localAnswers, pack(answers));
});

it('fills the tables and the bucket', async () => {
  runClockFrom(BEGINNING_MS);
  const model = await startModel({ isWriting: true });
  const aws = await startAws([model.url]);
  aws.work();
  const cast = await storeEverything(aws, model);
  await aws.halt();

  stopClockAt(Date.now() + SETTLING_MS);
  written.set(FILES.awsAnswers, pack(await readAnswers(aws, cast)));
  const items = await aws.dump();
  expect(missingRecords(items), 'The scenario stores none of these records').toEqual([]);
  written.set(FILES.awsItems, pack(items));
});

/** A file's bytes, and those of whatever is compressed or encoded in it. */
function layersOf(bytes: Uint8Array): Buffer[] {
  const whole = Buffer.from(bytes);
  const magic = whole.toString('latin1', 0, 9);
  if (magic.startsWith('\x1f\x8b')) return layersOf(gunzipSync(whole));
  if (magic.startsWith('PK\x03\x04')) return Object.values(unzipSync(whole)).flatMap(layersOf);
  if (magic !== '{"tables"') return [whole];
  const objects = Object.values<string>(JSON.parse(whole.toString()).objects);
  return [whole, ...objects.flatMap((object) => layersOf(Buffer.from(object, 'base64')))];
}

it('saves them, if they name no folder of this machine', () => {
  expect([...written.keys()].sort()).toEqual(Object.values(FILES).sort());
  const telling = [`${process.cwd()}/`, `${homedir()}/`, process.execPath, '/muster-fixture-'];
  for (const [name, bytes] of written) {
    const layers = layersOf(bytes);
    expect(
      telling.filter((path) => layers.some((layer) => layer.includes(path))),
      name,
    ).toEqual([]);
  }

  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of written) writeFileSync(join(folder, name), bytes);
});
