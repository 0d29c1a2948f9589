import { z } from 'zod';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { fromSecret } from '../../shared/aws/secrets.js';
import { integrationSecretsIn, type Secrets } from '../../shared/integrations/secrets.js';
import type { Ports } from '../../shared/ports/index.js';

/** For a function that the topology says `usesIntegrations`. Nothing is read until an integration names a secret. */
export function integrationSecrets(
  ports: Pick<Ports, 'clock' | 'logger'>,
): (maxAgeMs?: number) => Promise<Secrets> {
  const parse = (secret: string): Secrets => {
    try {
      return integrationSecretsIn(z.record(z.string(), z.string()).parse(JSON.parse(secret)));
    } catch {
      // The parser's own message would quote the secret.
      ports.logger.error(
        'The integrations secret was ignored. Store JSON such as {"INTEGRATION_TOKEN": "..."} in it.',
      );
      return {};
    }
  };
  return fromSecret(requiredVariable(VARIABLES.integrationSecretsArn), parse, ports);
}
