import { join, resolve } from 'node:path';
import { Annotations, Duration, Stage } from 'aws-cdk-lib';
import { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { Rule, Schedule, type IEventBus } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { RecursiveLoop } from 'aws-cdk-lib/aws-lambda';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { VARIABLES } from '../shared/aws/environment.js';
import { ROLES } from '../shared/domain/roles.js';
import type { Environment } from '../shared/settings.js';
import { FUNCTION_NAMES, FUNCTIONS, SWEEP_INTERVAL_SECONDS, type FunctionName } from '../shared/topology.js';
import { bundleFunctions } from './bundles.js';
import { MusterDashboard } from './dashboard.js';
import { FunctionSettings } from './function-settings.js';
import { Messaging } from './messaging.js';
import { MusterFunction } from './muster-function.js';
import { byName, constructIdOf } from './names.js';
import { Sandbox } from './sandbox.js';
import { Secrets } from './secrets.js';
import { Storage } from './storage.js';

export interface MusterProps {
  /**
   * Variables as in `.env`. A model key here only helps to choose the models: its value is never deployed.
   * @default - no settings, and so no model
   */
  readonly settings?: Environment;
  /**
   * How many agents of one role may run at once, from 2 to 1,000. The rest wait in their queue.
   * @default 200
   */
  readonly maxAgentsPerRole?: number;
}

/** A whole deployment, wired from the topology. It names no resource, so several fit in one account. */
export class Muster extends Construct {
  readonly #storage = new Storage(this, 'Storage');
  readonly #messaging = new Messaging(this, 'Messaging');
  readonly #secrets = new Secrets(this, 'Secrets');
  readonly #sandbox: Sandbox;

  /** The API's address, with no trailing slash. */
  readonly url: string;
  /** Carries every event of every task, from the source `muster`. */
  readonly bus: IEventBus = this.#messaging.bus;
  readonly adminKey: ISecret = this.#secrets.adminKey;
  /** A JSON object of keys such as `OPENAI_API_KEY`, empty until its owner fills it. */
  readonly modelKeys: ISecret = this.#secrets.modelKeys;

  constructor(scope: Construct, id: string, { settings = {}, maxAgentsPerRole = 200 }: MusterProps = {}) {
    super(scope, id);
    const functionSettings = new FunctionSettings(settings);
    const bundles = resolve(Stage.of(this)?.outdir ?? 'cdk.out', 'muster-bundles');
    bundleFunctions(bundles);

    this.#sandbox = new Sandbox(this, 'Sandbox', {
      bundle: join(bundles, 'sandbox'),
      storage: this.#storage,
    });
    const functions = byName(FUNCTION_NAMES, (name) => this.#createFunction(name, join(bundles, name)));
    this.#configure(functions, functionSettings);

    this.#messaging.deliverTo(functions, maxAgentsPerRole);
    this.#storage.streamLedgerTo(functions.relay);
    this.#schedule(functions.sweeper);
    const api = this.#serve(functions.api);
    this.url = api.apiEndpoint;

    new MusterDashboard(this, 'Monitoring', {
      deployment: this.node.path,
      api,
      functions: { ...functions, sandbox: this.#sandbox.runner },
      queues: this.#messaging.queues,
    });
  }

  #createFunction(name: FunctionName, bundle: string): MusterFunction {
    const spec = FUNCTIONS[name];
    // Lambda cuts off a chain of messages after about 16 invocations, and a plan's chain is as long as the
    // plan is deep. Attempts and budgets bound it instead. The API and the sweeper only ever start a chain.
    const recursiveLoop =
      name === 'api' || name === 'sweeper' ? RecursiveLoop.TERMINATE : RecursiveLoop.ALLOW;
    const created = new MusterFunction(this, constructIdOf(name), {
      ...spec,
      bundle,
      options: { recursiveLoop },
    });
    created.addEnvironment(VARIABLES.deployment, this.node.path);

    if (name !== 'timer') {
      this.#storage.grantRecords(created);
      this.#storage.grantBlobs(created);
    }
    if (name === 'api') this.#secrets.grantAdminKey(created);
    if (spec.readsLedger) this.#storage.grantLedgerRead(created);
    if (spec.appends) this.#storage.grantLedgerAppend(created);
    if (spec.setsTimers) this.#messaging.grantTimers(created);
    if (spec.publishes) this.#messaging.grantPublish(created);
    if (spec.callsModels) this.#secrets.grantModelKeys(created);
    if (spec.runsChecks) this.#sandbox.grantRunChecks(created);
    for (const queue of spec.sendsTo) this.#messaging.grantSend(created, queue);
    return created;
  }

  #configure(functions: Readonly<Record<FunctionName, MusterFunction>>, settings: FunctionSettings): void {
    const apply = (target: MusterFunction, variables: Record<string, string>): void => {
      for (const [name, value] of Object.entries(variables)) target.addEnvironment(name, value);
    };
    apply(functions.api, settings.forApi());
    for (const role of ROLES) apply(functions[role], settings.forRole(role));

    const [problem] = settings.problems;
    if (problem) Annotations.of(this).addWarningV2('muster:noModel', `${problem} Then deploy again.`);
  }

  #schedule({ lambda }: MusterFunction): void {
    // A sweep that fails or starts late is not worth repeating: the next one does the same work.
    const interval = Duration.seconds(SWEEP_INTERVAL_SECONDS);
    lambda.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: interval });
    new Rule(this, 'SweepSchedule', {
      schedule: Schedule.rate(interval),
      targets: [new LambdaTarget(lambda)],
    });
  }

  /** One route for everything: the function knows the paths and checks the key, as it does locally. */
  #serve({ lambda }: MusterFunction): HttpApi {
    return new HttpApi(this, 'HttpApi', {
      apiName: this.node.path,
      defaultIntegration: new HttpLambdaIntegration('Api', lambda),
    });
  }
}
