import type { Diagnosis } from '../../shared/diagnostics/diagnosis.js';
import type {
  Integration,
  IntegrationDeletion,
  IntegrationRequest,
} from '../../shared/integrations/integration.js';
import { Methods } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page } from './types.js';

export type { Integration, IntegrationDeletion, IntegrationRequest };

/** The project's links to outside services. Changing them needs an admin. */
export class IntegrationMethods extends Methods {
  putIntegration(name: string, body: IntegrationRequest, options?: RequestOptions): Promise<Integration> {
    return this.transport.json('PUT', ['integrations', name], { body, ...options });
  }

  /** All of them, by name. */
  listIntegrations(options?: RequestOptions): Promise<Page<Integration>> {
    return this.transport.json('GET', ['integrations'], { ...options });
  }

  getIntegration(name: string, options?: RequestOptions): Promise<Integration> {
    return this.transport.json('GET', ['integrations', name], { ...options });
  }

  checkIntegration(name: string, options?: RequestOptions): Promise<Diagnosis> {
    return this.transport.json('GET', ['integrations', name, 'check'], { ...options });
  }

  deleteIntegration(name: string, options?: RequestOptions): Promise<IntegrationDeletion> {
    return this.transport.json('DELETE', ['integrations', name], { ...options });
  }
}
