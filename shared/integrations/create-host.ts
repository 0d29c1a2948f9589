import { ContentStore } from '../core/contents.js';
import type { Ports } from '../ports/index.js';
import { searchProviderOf, type WebSettings } from '../web/settings.js';
import { createDesk } from './answers.js';
import { BUILT_IN_ADAPTERS } from './built-in.js';
import type { IntegrationHost } from './host.js';
import { Integrations, type IntegrationsOptions } from './integrations.js';
import { publish } from './publish.js';
import { grantedTools } from './tools.js';

export interface HostOptions extends Omit<IntegrationsOptions, 'adapters'> {
  readonly ports: Ports;
  /** The agents' settings. Default: they have no search provider. */
  readonly web?: () => Promise<WebSettings>;
}

export function createHost(options: HostOptions): IntegrationHost {
  const integrations = new Integrations({ ...options, adapters: BUILT_IN_ADAPTERS });
  const store = new ContentStore(options.ports.blobs);
  return {
    desk: {
      ...createDesk(integrations, (project) => store.of(project)),
      canSearch: async () => options.web !== undefined && searchProviderOf(await options.web()) !== undefined,
    },
    publish: (context) => publish(integrations, context),
    toolsFor: (context, grants) => grantedTools(integrations, context, grants),
  };
}
