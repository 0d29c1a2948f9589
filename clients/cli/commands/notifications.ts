import { MusterError } from '../../../shared/errors.js';
import type { ChannelChange } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { print, printJson, say } from '../output/terminal.js';
import { awaitTest, type Kind } from './destinations.js';
import { withClient } from './report.js';

interface AddFlags extends ClientFlags, Pick<ChannelChange, 'events' | 'description'> {
  readonly slack?: string;
  readonly email?: string;
}

export const kind: Kind = {
  group: 'notifications',
  callsOf: (client) => ({
    list: () => client.iterateChannels(),
    get: (id) => client.getChannel(id),
    change: (id, change) => client.changeChannel(id, change as ChannelChange),
    remove: (id) => client.deleteChannel(id),
    test: (id) => client.testChannel(id),
    log: (id, query) => client.iterateChannelDeliveries(id, query),
    delivery: (id, deliveryId) => client.getChannelDelivery(id, deliveryId),
    replay: (id, deliveryId) => client.replayChannelDelivery(id, deliveryId),
    replayFailed: (id, request) => client.replayChannel(id, request),
  }),
};

/** The channel stays whatever becomes of its test: an address has yet to confirm, and a secret can be stored later. */
export function add(host: Host, flags: AddFlags): Promise<number> {
  const { slack, email, events, description } = flags;
  if ((slack ?? email) === undefined) throw new MusterError('invalid_input', 'Give --slack or --email.');
  return withClient(host, flags, async (client) => {
    const { id } = await client.createChannel({ slack_secret: slack, email, events, description });
    const test = (await client.listChannelDeliveries(id)).items.at(-1);
    if (test && (await awaitTest(kind.callsOf(client), id, test)).status !== 'delivered')
      say(`The channel was added. To try it again: muster notifications test ${id}`);
    await (flags.json ? printJson(await client.getChannel(id)) : print(id));
  });
}
