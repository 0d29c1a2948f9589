import { lookup as systemLookup, type LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { MusterError } from '../errors.js';
import { bareHostOf, isAllowedHost } from './allowed-hosts.js';

/** Only ordinary unicast addresses are public. Every reserved range, and each way to wrap IPv4 in IPv6, is not. */
export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  return (
    parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3')))
  );
}

function refusal(host: string): MusterError {
  return new MusterError(
    'forbidden',
    `${host} is a private or loopback address, so it is refused. MUSTER_ALLOW_HOSTS can allow it.`,
  );
}

/**
 * Refuses a URL that may not be reached, and gives the look-up to connect with. A name is judged by the very
 * addresses that the connection will use, so it cannot resolve one way for the check and another way after.
 */
export function guardUrl(
  url: URL,
  allowHosts: readonly string[],
  lookup: LookupFunction = systemLookup,
): LookupFunction {
  if (url.protocol !== 'http:' && url.protocol !== 'https:')
    throw new MusterError('forbidden', 'Only http and https URLs can be fetched.');
  const bare = bareHostOf(url);
  if (isAllowedHost(url, allowHosts)) return lookup;
  if (ipaddr.isValid(bare) && !isPublicAddress(bare)) throw refusal(url.hostname);

  return (hostname, options, callback) => {
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const addresses = found as LookupAddress[];
      const [first] = addresses;
      if (!first || !addresses.every(({ address }) => isPublicAddress(address)))
        return callback(refusal(hostname), []);
      if (options.all) callback(null, addresses);
      else callback(null, first.address, first.family);
    });
  };
}
