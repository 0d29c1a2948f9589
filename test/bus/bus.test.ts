import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Inbox } from '../../local/adapters/inbox.js';
import { openStore } from '../../local/adapters/index.js';
import { eventDocs } from '../../scripts/event-docs.js';
import { CATALOGUE } from '../../shared/bus/catalogue/index.js';
import { envelopeOf } from '../../shared/bus/envelope.js';
import { subscriberOf, type Subscriber } from '../../shared/bus/subscriber.js';
import { taskEnvelope } from '../../shared/bus/task-envelope.js';
import { MAX_BODY_BYTES } from '../../shared/ports/storage.js';
import { SETTLE_MS } from '../../shared/retention/chores.js';
import { DELIVERY, FUNCTIONS, SUBSCRIBER_NAMES, SUBSCRIBERS } from '../../shared/topology.js';
import { manualClock } from '../adapters/support/manual-clock.js';
import { departuresFromCatalogue } from '../support/catalogue.js';

const TIME = '2030-01-01T00:00:00.000Z';
const anEvent = (id: string, data: Record<string, unknown> = { task_id: id, error: 'No.' }) =>
  envelopeOf({ id, type: 'task.failed', project: 'default', subject: id, time: TIME, data });

describe('the catalogue', () => {
  it('is what the docs have: if not, run `npm run docs:events`', () => {
    for (const [path, text] of Object.entries(eventDocs()))
      expect(readFileSync(path, 'utf8'), path).toBe(text);
  });

  it('has every type that a subscriber asks for', () => {
    const wanted = Object.values(SUBSCRIBERS).flatMap(({ types }) => types);

    expect(wanted.filter((type) => type !== '*' && !CATALOGUE.has(type))).toEqual([]);
  });

  it('gives JSON Schemas that check the data by its type, and allow for later fields', () => {
    const schema = JSON.parse(readFileSync('docs/events.schema.json', 'utf8'));
    const isValid = new Ajv2020({ validateFormats: false }).compile(schema);
    const [lacking, wider] = [{ task_id: 'a' }, { task_id: 'a', error: 'No.', later: 1 }].map((data) =>
      anEvent('a', data),
    );

    expect([anEvent('a'), wider, lacking, { ...anEvent('a'), v: 2 }].map((event) => isValid(event))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(departuresFromCatalogue([anEvent('a'), wider, lacking])).toHaveLength(2);
  });

  it('holds for an event so large that it goes by reference', () => {
    const long = '\u0001'.repeat(500);
    const check = { name: 'tests', passed: false, reason: long, tests: null, isolation: 'bubblewrap' };
    const data = {
      task_id: 'task_1',
      passed: false,
      assurance: 'user_checks',
      unproven: false,
      findings: Array(10).fill({ path: long, message: long }),
      checks: Array(20).fill(check),
    };

    const envelope = taskEnvelope(
      { project: 'default', task_id: 'task_1' },
      { seq: 7, type: 'gate.validated', at: TIME, agent: null, data },
    );

    expect(JSON.stringify(data).length).toBeGreaterThan(MAX_BODY_BYTES);
    expect(JSON.stringify(envelope).length).toBeLessThan(MAX_BODY_BYTES);
    expect(envelope.dataref).toBe('/tasks/task_1/events?after=6&limit=1');
    expect(departuresFromCatalogue([envelope])).toEqual([]);
  });
});

describe("a subscriber's reactions", () => {
  it('all run though one fails, which then fails the delivery', async () => {
    const ran: string[] = [];
    const types = ['task.failed'];
    const subscriber = subscriberOf('learner', [
      { types, react: () => Promise.reject(new Error('Broken.')) },
      { types, react: () => nextTurn().then(() => void ran.push('second')) },
      { types: ['task.completed'], react: async () => void ran.push('other') },
    ]);

    await expect(subscriber(anEvent('a'), new AbortController().signal)).rejects.toThrow('Broken.');
    expect(ran).toEqual(['second']);
  });

  it.each(SUBSCRIBER_NAMES)('end, in the %s, before a task that they read can be erased', (name) => {
    expect(FUNCTIONS[name].timeoutSeconds * 1_000).toBeLessThan(SETTLE_MS);
  });

  it('may not wait for a type that is never sent', () => {
    expect(() => subscriberOf('learner', [{ types: ['lock.granted'], react: async () => {} }])).toThrow(
      'lock.granted',
    );
  });
});

describe('a local inbox', () => {
  function aFolder() {
    const folder = mkdtempSync(join(tmpdir(), 'muster-inbox-'));
    const clock = manualClock();
    const errors: string[] = [];
    const logger = { info: () => {}, error: (message: string) => void errors.push(message) };
    let close = async () => {};
    onTestFinished(() => close().then(() => rmSync(folder, { recursive: true })));

    /** Ends the last opening, and gives the ids that this one delivers. */
    async function open(subscriber: Subscriber, ...added: string[]) {
      await close();
      const store = openStore(folder);
      const inbox = new Inbox('learner', { records: store.records, clock, logger });
      close = () => inbox.stop().then(store.close);
      const delivered: string[] = [];
      await inbox.start((envelope, signal) => (delivered.push(envelope.id), subscriber(envelope, signal)));
      for (const id of added) await inbox.add(JSON.stringify(anEvent(id)));
      await pass(0);
      return delivered;
    }
    async function pass(ms: number) {
      clock.advance(ms);
      for (let turn = 0; turn < 10; turn++) await nextTurn();
    }
    return { open, pass, errors };
  }
  const succeed: Subscriber = async () => {};
  const hang: Subscriber = () => new Promise(() => {});

  it('gives the next process all that the last had not finished, and nothing twice after that', async () => {
    const { open } = aFolder();

    expect(await open(hang, 'a', 'b', 'c')).toHaveLength(DELIVERY.concurrency);
    expect((await open(succeed)).sort()).toEqual(['a', 'b', 'c']);
    expect(await open(succeed)).toEqual([]);
  });

  it('goes on past an event that always fails, and keeps it for the next start', async () => {
    const { open, pass, errors } = aFolder();
    const failOnBad: Subscriber = async ({ id }) => expect(id).not.toBe('bad');

    const delivered = await open(failOnBad, 'bad', 'a', 'b');
    expect(delivered).toEqual(['bad', 'a', 'b']);
    for (let minute = 0; minute < 2 * DELIVERY.maxReceives; minute++) await pass(60_000);

    expect(delivered.filter((id) => id === 'bad')).toHaveLength(DELIVERY.maxReceives);
    expect(errors.at(-1)).toBe('An event was set aside until the next start');
    expect(await open(succeed)).toEqual(['bad']);
  });

  it('abandons a delivery at the timeout, to make room for the next', async () => {
    const { open, pass } = aFolder();
    const delivered = await open(hang, 'a', 'b', 'c');

    await pass(FUNCTIONS.learner.timeoutSeconds * 1_000);

    expect(delivered).toEqual(['a', 'b', 'c']);
  });

  it('drops what has waited longer than a queue would keep it', async () => {
    const { open, pass } = aFolder();
    await open(hang, 'a');

    await pass(DELIVERY.keptDays * 86_400_000 + 1);

    expect(await open(succeed)).toEqual([]);
  });
});
