import type { HostOptions } from './create-host.js';
import type { IntegrationHost, LazyHost } from './host.js';

/** A deployment that uses no integration never loads an adapter, nor the client that they share. */
export function lazyHost(options: HostOptions): LazyHost {
  let loading: Promise<IntegrationHost> | undefined;
  return () => (loading ??= import('./create-host.js').then(({ createHost }) => createHost(options)));
}
