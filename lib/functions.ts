/** Turns each line of the topology into a function that holds just the grants which the line names. */
import { Duration } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { RecursiveLoop, Tracing } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { VARIABLES } from '../shared/aws/environment.js';
import { AGENT_PARTITIONS, keys, LEARNED_PARTITIONS } from '../shared/core/keys.js';
import { FUNCTIONS, type FunctionName, type FunctionSpec } from '../shared/topology.js';
import { bundledPaths, publisherBundleOf } from './adapters.js';
import { bundleOf } from './assets.js';
import type { Configuration } from './configuration.js';
import type { Messaging } from './messaging.js';
import { MusterFunction } from './muster-function.js';
import { constructIdOf } from './names.js';
import type { Sandbox } from './sandbox.js';
import type { Secrets } from './secrets.js';
import type { Storage } from './storage.js';

export interface Resources {
  readonly deployment: string;
  readonly storage: Storage;
  readonly messaging: Messaging;
  readonly secrets: Secrets;
  readonly sandbox: Sandbox;
}

export function createFunction(
  scope: Construct,
  name: FunctionName,
  resources: Resources,
  { settings, tracing, logRetention, adapters = settings.adapters }: Configuration,
): MusterFunction {
  const spec = FUNCTIONS[name];
  // Lambda cuts off a chain of messages after about 16 invocations, and a plan's chain is as long as the
  // plan is deep. Attempts and budgets bound it instead. The API and the schedules only ever start a chain.
  const startsChains = name === 'api' || spec.everySeconds !== undefined;
  const isTraced = tracing === 'all' || (tracing === 'agents' && spec.callsModels === true);
  const created = new MusterFunction(scope, constructIdOf(name), {
    ...spec,
    bundle: name === 'publisher' ? publisherBundleOf(scope, adapters) : bundleOf(scope, name),
    logRetention,
    options: {
      recursiveLoop: startsChains ? RecursiveLoop.TERMINATE : RecursiveLoop.ALLOW,
      tracing: isTraced ? Tracing.ACTIVE : Tracing.DISABLED,
    },
  });

  const variables = {
    [VARIABLES.deployment]: resources.deployment,
    ...(isTraced && { [VARIABLES.tracing]: 'true' }),
    ...(name === 'publisher' && adapters.length > 0 && { MUSTER_ADAPTERS: bundledPaths(adapters).join() }),
    ...settings.variablesOf(name),
  };
  for (const [variable, value] of Object.entries(variables)) created.addEnvironment(variable, value);
  if (name === 'api') resources.secrets.grantAdminKey(created);
  grant(created, spec, resources);
  if (spec.everySeconds) schedule(created, Duration.seconds(spec.everySeconds));
  return created;
}

function grant(
  to: MusterFunction,
  spec: FunctionSpec,
  { storage, messaging, secrets, sandbox }: Resources,
): void {
  if (spec.records) storage.grantRecords(to, spec.records, spec.callsModels && AGENT_PARTITIONS);
  if (spec.callsModels) storage.grantRecords(to, ['get'], [keys.mcpServers]);
  if (spec.callsModels) storage.grantRecords(to, ['get', 'query'], LEARNED_PARTITIONS);
  if (spec.usesIntegrations && spec.callsModels) storage.grantRecords(to, ['get'], [keys.integrations('*')]);
  if (spec.usesIntegrations) secrets.grantIntegrations(to);
  if (spec.blobs) storage.grantBlobs(to, spec.blobs);
  if (spec.readsLedger) storage.grantLedgerRead(to);
  if (spec.appends) storage.grantLedgerAppend(to);
  if (spec.erases) storage.grantErase(to);
  if (spec.setsTimers) messaging.grantTimers(to);
  if (spec.publishes) messaging.grantPublish(to);
  if (spec.wakesCourier) messaging.grantWakeCourier(to);
  if (spec.callsModels) secrets.grantModelKeys(to);
  if (spec.runsChecks) sandbox.grantRunChecks(to);
  // This action has no resource.
  if (spec.readsQuota) to.allow(['lambda:GetAccountSettings'], '*');
  if (spec.admitsTasks) sandbox.grantProbe(to);
  if (spec.diagnoses) messaging.grantInspect(to);
  for (const queue of spec.sendsTo) messaging.grantSend(to, queue);
}

function schedule(target: MusterFunction, interval: Duration): void {
  // A run that fails or starts late is not worth repeating: the next one does the same work.
  target.lambda.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: interval });
  new Rule(target, 'Schedule', {
    schedule: Schedule.rate(interval),
    targets: [new LambdaTarget(target.lambda)],
  });
}
