/** The commands that `muster webhooks` and `muster notifications` share. */
import { setTimeout as sleep } from 'node:timers/promises';
import { MusterError } from '../../../shared/errors.js';
import type {
  Channel,
  Delivery,
  DeliveryDetail,
  DeliveryQuery,
  MusterClient,
  Replay,
  ReplayRequest,
  Webhook,
  WebhookChange,
} from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import type { Host } from '../host.js';
import { columns, count, shorten, toSeconds } from '../output/format.js';
import { printList, take } from '../output/list.js';
import { print, printJson, say } from '../output/terminal.js';
import { report } from './report.js';

type Destination = Webhook | Channel;

/** The SDK's methods for one kind of destination. */
export interface Calls {
  list(): AsyncIterable<Destination>;
  get(id: string): Promise<Destination>;
  change(id: string, change: WebhookChange): Promise<Destination>;
  remove(id: string): Promise<unknown>;
  test(id: string): Promise<Delivery>;
  log(id: string, query: DeliveryQuery): AsyncIterable<Delivery>;
  delivery(id: string, deliveryId: string): Promise<DeliveryDetail>;
  replay(id: string, deliveryId: string): Promise<Delivery>;
  replayFailed(id: string, request: ReplayRequest): Promise<Replay>;
}

export interface Kind {
  readonly group: string;
  readonly callsOf: (client: MusterClient) => Calls;
}

type Command<Flags = object, Rest extends unknown[] = []> = (
  host: Host,
  flags: ClientFlags & Flags,
  id: string,
  ...rest: Rest
) => Promise<number>;

interface Commands {
  readonly list: (host: Host, flags: ClientFlags) => Promise<number>;
  readonly show: Command<object, [string | undefined]>;
  readonly change: Command<WebhookChange>;
  readonly enable: Command;
  readonly disable: Command;
  readonly test: Command;
  readonly log: Command<{ limit: number; status?: Delivery['status'] }>;
  readonly replay: Command<object, [string | undefined]>;
  readonly remove: Command;
}

const RESULT_PATIENCE_MS = 30_000;
const POLL_MS = 250;

const targetOf = (one: Destination): string => ('url' in one ? one.url : `${one.kind} ${one.target}`);
const stateOf = ({ enabled, failure }: Destination): string =>
  enabled ? (failure ? 'failing' : 'enabled') : 'disabled';

function describe(one: Destination): string {
  const { id, description, events, disabled_reason, failure } = one;
  const facts = [
    ['Id', id],
    ['Sends to', targetOf(one)],
    ['Description', description],
    ['Events', events.join(', ')],
    ['State', `${stateOf(one)}${disabled_reason ? `: ${disabled_reason}` : ''}`],
    ['Failing', failure ? `since ${toSeconds(failure.since)}: ${failure.error}` : ''],
    ['Remedy', failure?.remedy ?? ''],
  ];
  return columns(facts.filter(([, value]) => value)).join('\n');
}

function describeDelivery({ id, status, next_attempt_at: next, attempts, body }: DeliveryDetail): string {
  const rows = attempts.map(({ at, ms, status: answer, error, reply }) => [
    toSeconds(at),
    `${ms} ms`,
    error ?? `HTTP ${answer ?? ''}`,
    shorten(reply, 60),
  ]);
  const state = `${id} is ${status}${next ? `, and next tried at ${toSeconds(next)}` : ''}.`;
  return [state, ...columns(rows), '', JSON.stringify(body, null, 2)].join('\n');
}

/** Waits for the one attempt at a test, and says what came of it. */
export async function awaitTest(calls: Calls, id: string, test: Delivery): Promise<Delivery> {
  const deadlineMs = Date.now() + RESULT_PATIENCE_MS;
  let delivery = test;
  while (delivery.status === 'pending' && Date.now() < deadlineMs) {
    await sleep(POLL_MS, undefined, { signal: interruption() });
    delivery = await calls.delivery(id, test.id);
  }
  if (delivery.status === 'delivered') say('The test was delivered.', 'green');
  else if (delivery.status === 'pending') say('The test is still waiting behind other deliveries.', 'yellow');
  else say(`The test failed. ${delivery.error ?? ''} ${(await calls.get(id)).failure?.remedy ?? ''}`, 'red');
  return delivery;
}

export function commandsFor({ group, callsOf }: Kind): Commands {
  const connected = (
    host: Host,
    flags: ClientFlags,
    act: (calls: Calls) => Promise<number>,
  ): Promise<number> => withConnection(host, flags, 'look', ({ client }) => act(callsOf(client)));
  const change = (host: Host, flags: ClientFlags, id: string, fields: WebhookChange): Promise<number> =>
    report(host, flags, (client) => callsOf(client).change(id, fields), describe);

  async function replayFailed(calls: Calls, id: string, after?: string): Promise<{ replayed: number }> {
    const { replayed, continue_after } = await calls.replayFailed(id, { after });
    return {
      replayed: replayed + (continue_after ? (await replayFailed(calls, id, continue_after)).replayed : 0),
    };
  }

  return {
    list: (host, flags) =>
      connected(host, flags, async (calls) => {
        await printList(flags, await take(Infinity, () => calls.list()), {
          headings: ['ID', 'SENDS TO', 'EVENTS', 'STATE'],
          rowOf: (one) => [
            one.id,
            shorten(targetOf(one), 60),
            shorten(one.events.join(', '), 40),
            stateOf(one),
          ],
          ifEmpty: `There are none. See: muster ${group} add --help`,
        });
        return EXIT.ok;
      }),
    show: (host, flags, id, deliveryId) =>
      deliveryId === undefined
        ? report(host, flags, (client) => callsOf(client).get(id), describe)
        : report(host, flags, (client) => callsOf(client).delivery(id, deliveryId), describeDelivery),
    change(host, flags, id) {
      const { url, events, description } = flags;
      if ((url ?? events ?? description) === undefined)
        throw new MusterError('invalid_input', `Say what to change. See: muster ${group} change --help`);
      return change(host, flags, id, { url, events, description });
    },
    enable: (host, flags, id) => change(host, flags, id, { enabled: true }),
    disable: (host, flags, id) => change(host, flags, id, { enabled: false }),
    test: (host, flags, id) =>
      connected(host, flags, async (calls) => {
        const delivery = await awaitTest(calls, id, await calls.test(id));
        if (flags.json) await printJson(delivery);
        return delivery.status === 'delivered' ? EXIT.ok : EXIT.failed;
      }),
    log: (host, flags, id) =>
      connected(host, flags, async (calls) => {
        const deliveries = await take(flags.limit, (page) =>
          calls.log(id, { ...page, status: flags.status }),
        );
        await printList(flags, deliveries, {
          headings: ['ID', 'AT', 'TYPE', 'STATUS', 'ATTEMPTS', 'ERROR'],
          rowOf: ({ id: deliveryId, created_at, type, status, attempts, error }) => [
            ...[deliveryId, toSeconds(created_at), type, status],
            ...[String(attempts.length), shorten(error ?? '', 60)],
          ],
          ifEmpty: 'There are no such deliveries.',
        });
        return EXIT.ok;
      }),
    replay: (host, flags, id, deliveryId) =>
      connected(host, flags, async (calls) => {
        const result = await (deliveryId === undefined
          ? replayFailed(calls, id)
          : calls.replay(id, deliveryId));
        const queued = count('replayed' in result ? result.replayed : 1, 'replay');
        await (flags.json ? printJson(result) : print(`Queued ${queued}. See: muster ${group} log ${id}`));
        return EXIT.ok;
      }),
    remove: (host, flags, id) =>
      report(
        host,
        flags,
        (client) => callsOf(client).remove(id),
        () => `Deleted ${id}.`,
      ),
  };
}
