import { expect, it, onTestFinished } from 'vitest';
import { MusterClient } from '../../clients/sdk/index.js';
import { startServer } from '../../local/server.js';
import type { Queues } from '../../shared/ports/messaging.js';
import { parseSettings } from '../../shared/settings.js';
import { aHome, aModel, chainOf, eventually } from '../durability/support/serve.js';
import { deferred } from '../support/muster.js';

it('a dispatch that is delivered again during a slow call makes no call of its own', async () => {
  const reply = deferred<string>();
  const model = await aModel(() => reply.promise);
  let deliverAgain = (): Promise<void> => expect.unreachable();
  let leaseReads = 0;
  const remembering = (queues: Queues): Queues => ({
    send(queue, messages) {
      const copies = messages.map((message) => ({ ...message, group: 'other', deduplicationId: 'other' }));
      if (queue === 'analysis') deliverAgain = () => queues.send(queue, copies);
      return queues.send(queue, messages);
    },
  });
  const server = await startServer({
    port: 0,
    dataDir: aHome(),
    settings: parseSettings({ OPENAI_BASE_URL: model.url, MODEL_DEFAULT: 'test-model' }),
    logger: { info: () => undefined, error: () => undefined },
    instrument: (ports) => ({
      ...ports,
      queues: remembering(ports.queues),
      records: {
        ...ports.records,
        get: (key) => ((leaseReads += Number(key.sort === 'lease')), ports.records.get(key)),
      },
    }),
  });
  onTestFinished(() => server.stop());
  const client = new MusterClient({ url: server.url, apiKey: server.adminKey });
  const { id } = await client.createTask(chainOf('a'));
  await eventually(() => model.requests.length === 1);

  const readsBefore = leaseReads;
  await deliverAgain();
  await eventually(() => leaseReads > readsBefore);
  reply.resolve('Once.');

  expect(await client.waitForTask(id)).toMatchObject({ status: 'completed', usage: { calls: 1 } });
  expect(model.requests).toHaveLength(1);
});
