/** The SDK's own retries are under test here, so faults are injected on the wire rather than by a mock. */
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { clientConfig } from '../../shared/aws/clients.js';
import { createDynamoLedger } from '../../shared/aws/dynamo-ledger.js';
import { createDynamoRecords } from '../../shared/aws/dynamo-records.js';
import { createDynamoClients } from '../../shared/aws/dynamo.js';
import { MAX_ATTEMPTS } from '../../shared/aws/retry.js';
import {
  LEDGER_TABLE,
  listenOnLoopback,
  RECORDS_TABLE,
  startDynalite,
  type LoopbackServer,
} from '../aws/support/dynalite.js';
import { anEntry, TASK } from './support/fixtures.js';
import { manualClock } from './support/manual-clock.js';

type Fault = 'answer_lost' | 'throttled' | 'silent';

let dynalite: LoopbackServer;
beforeAll(async () => void (dynalite = await startDynalite()));
afterAll(() => dynalite.close());

/** Adapters whose first requests meet these faults, and whose later ones reach dynalite untouched. */
async function storageWith(faults: Fault[], timeoutMs = 30_000) {
  const proxy = await listenOnLoopback(
    createServer(async (request, response) => {
      const fault = faults.shift();
      if (fault === 'silent') return;
      if (fault === 'throttled') {
        response.writeHead(400).end('{"__type":"com.amazonaws.dynamodb.v20120810#ThrottlingException"}');
        return;
      }
      const headers = request.headers as Record<string, string>;
      const answer = await fetch(dynalite.endpoint, { method: 'POST', headers, body: await text(request) });
      if (fault === 'answer_lost') request.socket.destroy();
      else response.writeHead(answer.status).end(await answer.text());
    }),
  );
  onTestFinished(proxy.close);
  const dynamo = createDynamoClients({ ...clientConfig({ timeoutMs }), endpoint: proxy.endpoint });
  return {
    ledger: createDynamoLedger(dynamo, LEDGER_TABLE),
    records: createDynamoRecords(dynamo, RECORDS_TABLE, manualClock()),
    key: { partition: randomUUID(), sort: 'key' },
  };
}

describe('when DynamoDB applies a write but its answer is lost', () => {
  it('an append still reports that it won', async () => {
    const { ledger } = await storageWith(['answer_lost']);

    expect(await ledger.append(anEntry(1))).toBe(true);
    expect(await ledger.read(TASK, 0)).toEqual([anEntry(1)]);
  });

  it('a put still reports that it wrote', async () => {
    const { records, key } = await storageWith(['answer_lost']);

    expect(await records.put({ ...key, version: 1, body: '{}' })).toBe(true);
  });

  it('an addition throws, and is not made again', async () => {
    const { records, key } = await storageWith(['answer_lost']);

    await expect(records.add(key, { tokens: 5 })).rejects.toMatchObject({ code: 'ECONNRESET' });
    expect(await records.counters(key)).toEqual({ tokens: 5 });
  });
});

describe('an addition', () => {
  it('is tried again after a throttle', async () => {
    const { records, key } = await storageWith(['throttled', 'throttled']);

    expect(await records.add(key, { tokens: 5 })).toBe(true);
    expect(await records.counters(key)).toEqual({ tokens: 5 });
  });

  it('throws when the throttling does not end', async () => {
    const { records, key } = await storageWith(Array(MAX_ATTEMPTS).fill('throttled'));

    await expect(records.add(key, { tokens: 5 })).rejects.toMatchObject({ name: 'ThrottlingException' });
  });

  it('times out rather than hang', async () => {
    const { records, key } = await storageWith(['silent'], 100);

    await expect(records.add(key, { tokens: 5 })).rejects.toMatchObject({ name: 'TimeoutError' });
  });
});
