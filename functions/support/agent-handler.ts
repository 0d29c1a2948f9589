import { createAgentCatalog } from '../../shared/agents/catalog.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { createAwsPorts } from '../../shared/aws/ports.js';
import { fromSecret } from '../../shared/aws/secrets.js';
import { MusterError } from '../../shared/errors.js';
import { createWorker } from '../../shared/execution/worker.js';
import type { LazyHost } from '../../shared/integrations/host.js';
import { createModels } from '../../shared/models/index.js';
import type { CheckRunner } from '../../shared/ports/checks.js';
import { ModelError, type Models } from '../../shared/ports/models.js';
import { parseSettings } from '../../shared/settings.js';
import { modelKeysIn } from './model-keys.js';
import { inSpan } from './scope.js';
import { createSqsHandler, type SqsHandler } from './sqs-handler.js';
import { logger, metrics } from './telemetry.js';

const refuse = (): Promise<never> =>
  Promise.reject(
    new MusterError('sandbox_unavailable', "This agent's role cannot run checks. Give it the code role."),
  );

const NO_SANDBOX: CheckRunner = { run: refuse, lock: refuse, lookUp: refuse };

/** What only some roles have. */
interface Equipment {
  readonly sandbox?: CheckRunner;
  readonly integrations?: LazyHost;
}

/** The handler of every role. Roles differ in their queue, their settings and what they are granted. */
export function createAgentHandler({ sandbox = NO_SANDBOX, integrations }: Equipment = {}): SqsHandler {
  const ports = { ...createAwsPorts(logger), metrics };
  const agents = createAgentCatalog();
  const checks: CheckRunner = {
    ...sandbox,
    run: (...check) => inSpan('check', {}, () => sandbox.run(...check)),
  };
  /** After a refusal, the user may store a key and try again at once, so the keys in hand are not trusted. */
  let wasRefused = false;

  const watched = (models: Models): Models => ({
    ...models,
    complete: (...call) =>
      inSpan('model', {}, () => models.complete(...call)).catch((error: unknown) => {
        wasRefused ||= error instanceof ModelError && error.fault === 'permanent';
        throw error;
      }),
  });

  const currentWorker = fromSecret(
    requiredVariable(VARIABLES.modelKeysArn),
    (secret) => {
      const { models, allowHosts, web, mcp } = parseSettings({
        ...process.env,
        ...modelKeysIn(secret, logger),
      });
      return createWorker({
        ports,
        models: watched(createModels(models)),
        checks,
        agents,
        allowHosts,
        web,
        mcp,
        integrations,
      });
    },
    ports,
  );

  return createSqsHandler(async ({ bodies, context }) => {
    const work = await currentWorker(wasRefused ? 0 : undefined);
    wasRefused = false;
    for (const body of bodies) await work(body, { remainingMs: context.getRemainingTimeInMillis() });
    // The one routine line of a dispatch. Its request id leads from a task to Lambda's own lines.
    logger.info('Ran a dispatch');
  });
}
