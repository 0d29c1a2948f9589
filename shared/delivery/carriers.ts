import { channelCarrier, type ChannelHost } from '../notifications/carrier.js';
import { webhookCarrier } from '../webhooks/carrier.js';
import type { LaneDependencies } from './lane.js';

/** Gives each kind of destination its carrier. */
export function carriersOf(host: ChannelHost): LaneDependencies['carrierFor'] {
  return (destination) => {
    const { target } = destination;
    return target.kind === 'webhook'
      ? webhookCarrier(target, host, host.clock)
      : channelCarrier({ ...destination, target }, host);
  };
}
