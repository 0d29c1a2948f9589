import { Annotations, CfnOutput } from 'aws-cdk-lib';
import { Rule, type IEventBus, type IRuleTarget } from 'aws-cdk-lib/aws-events';
import { Grant, type IGrantable, type IRole } from 'aws-cdk-lib/aws-iam';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { VARIABLES } from '../shared/aws/environment.js';
import { EVENT_SOURCE } from '../shared/aws/event-bus.js';
import { forEachRole, ROLES, type Role } from '../shared/domain/roles.js';
import { FUNCTION_NAMES, FUNCTIONS } from '../shared/topology.js';
import { bundleOf } from './assets.js';
import { grantInvokeModel } from './bedrock.js';
import { configure } from './configuration.js';
import type { FunctionSettings } from './function-settings.js';
import { createFunction } from './functions.js';
import { Gateway } from './gateway.js';
import { Installer } from './installer.js';
import { Mail } from './mail.js';
import { Messaging } from './messaging.js';
import { Monitoring } from './monitoring/monitoring.js';
import { byName, deploymentNameOf } from './names.js';
import { OutsideEvents, type OutsideEventsProps } from './outside-events.js';
import type { MusterProps } from './props.js';
import { Sandbox } from './sandbox.js';
import { Secrets } from './secrets.js';
import { Storage } from './storage.js';

/** A whole deployment. Every name in it follows from its place in its stack, so several fit in one account. */
export class Muster extends Construct {
  /** The API's address, with no trailing slash. */
  readonly url: string;
  /** Carries every event of every task, from the source `muster`. */
  readonly bus: IEventBus;
  /** Told when an alarm begins and when it ends. */
  readonly alarmTopic: ITopic;
  /** The deployment's own key to its API, generated when it is first deployed. */
  readonly adminKey: ISecret;
  /** A JSON object of keys such as `OPENAI_API_KEY`, empty until its owner fills it. */
  readonly modelKeys: ISecret;
  /** A JSON object of settings such as `MUSTER_NPM_REGISTRY`. While it is empty, the public registries are used. */
  readonly registries: ISecret;
  /** A JSON object of the secrets that integrations name, such as `INTEGRATION_GITHUB_TOKEN`. */
  readonly integrationSecrets: ISecret;
  /** The IAM role that each role's agents run under. */
  readonly agentRoles: Readonly<Record<Role, IRole>>;
  readonly #messaging: Messaging;

  /** Throws one error that names every prop that is wrong. */
  constructor(scope: Construct, id: string, props: MusterProps = {}) {
    super(scope, id);
    const configuration = configure(this.node.path, props);
    const { logRetention, apiThrottle: throttle } = configuration;
    const deployment = deploymentNameOf(this);

    const storage = new Storage(this, 'Storage', configuration);
    const messaging = new Messaging(this, 'Messaging');
    const secrets = new Secrets(this, 'Secrets');
    const installer = new Installer(this, 'Installer', {
      bundle: bundleOf(this, 'installer'),
      network: props.installerNetwork,
      secrets,
      logRetention,
    });
    const sandbox = new Sandbox(this, 'Sandbox', {
      bundle: bundleOf(this, 'sandbox'),
      images: configuration.sandboxImages,
      installer,
      storage,
      logRetention,
    });
    const resources = { deployment, storage, messaging, secrets, sandbox };
    const functions = byName(FUNCTION_NAMES, (name) => createFunction(this, name, resources, configuration));
    for (const name of FUNCTION_NAMES.filter((one) => FUNCTIONS[one].admitsTasks))
      functions.publisher.grantInvoke(functions[name], VARIABLES.publisherFunction);
    messaging.deliverTo(functions, configuration.pollers);
    storage.streamLedgerTo(functions.relay);

    const { api } = new Gateway(this, 'Gateway', {
      name: deployment,
      handler: functions.api,
      throttle,
      logRetention,
    });
    functions.courier.addEnvironment(VARIABLES.apiUrl, api.apiEndpoint);
    new Mail(this, 'Mail').grantSend(functions.courier);
    const monitoring = new Monitoring(this, 'Monitoring', {
      ...configuration,
      alarmTopic: props.alarmTopic,
      watched: {
        deployment,
        api,
        queues: messaging.queues,
        undelivered: messaging.undelivered,
        functions: { ...functions, sandbox: sandbox.runner, installer: installer.runner },
      },
    });

    this.url = api.apiEndpoint;
    this.#messaging = messaging;
    this.bus = messaging.bus;
    this.alarmTopic = monitoring.topic;
    this.adminKey = secrets.adminKey;
    this.modelKeys = secrets.modelKeys;
    this.registries = secrets.registries;
    this.integrationSecrets = secrets.integrations;
    this.agentRoles = forEachRole((role) => functions[role].role);
    this.#connectModels(configuration.settings);
    this.#addOutputs();
  }

  /** Allows reading the admin key, and so doing anything through the API. */
  grantAdministration(grantee: IGrantable): Grant {
    const actions = ['secretsmanager:GetSecretValue'];
    return Grant.addToPrincipal({ grantee, actions, resourceArns: [this.adminKey.secretArn] });
  }

  /** Allows changing the model keys. They are one secret, so changing one takes reading the others. */
  grantManageModelKeys(grantee: IGrantable): Grant {
    const actions = ['GetSecretValue', 'PutSecretValue', 'UpdateSecretVersionStage'];
    return Grant.addToPrincipal({
      grantee,
      actions: actions.map((action) => `secretsmanager:${action}`),
      resourceArns: [this.modelKeys.secretArn],
    });
  }

  /**
   * Lets a role's agents call a Bedrock model that the settings do not name for it, such as one chosen for a retry.
   * @param model a model's id, an inference profile's id, or an ARN
   */
  grantBedrockModel(role: Role, model: string): Grant {
    return grantInvokeModel(this.agentRoles[role], model);
  }

  /** Sends events of these types, such as `task.completed`, to a target: at least once, and in no order. */
  onEvent(id: string, types: readonly [string, ...string[]], target: IRuleTarget): Rule {
    return new Rule(this, id, {
      eventBus: this.bus,
      eventPattern: { source: [EVENT_SOURCE], detailType: [...types] },
      targets: [target],
    });
  }

  /** Lets events that another system puts on the bus fire the schedules of these projects. */
  acceptEvents(id: string, props: OutsideEventsProps): OutsideEvents {
    return new OutsideEvents(this, id, this.#messaging, props);
  }

  #connectModels(settings: FunctionSettings): void {
    for (const role of ROLES) {
      for (const model of settings.bedrockModelsOf(role)) this.grantBedrockModel(role, model);
    }
    for (const name of settings.localAddresses) {
      const message = `${name} names this machine, which deployed functions cannot reach.`;
      Annotations.of(this).addWarningV2(`muster:localAddress:${name}`, message);
    }
  }

  /** `muster login` and `muster secrets` find a deployment by these ids. */
  #addOutputs(): void {
    const output = (id: string, value: string, description: string): CfnOutput =>
      new CfnOutput(this, id, { value, description });
    output('Url', this.url, 'The value for MUSTER_URL');
    output('AdminKeySecret', this.adminKey.secretArn, 'Holds the value for MUSTER_API_KEY');
    output('ModelKeysSecret', this.modelKeys.secretArn, "Takes the model providers' keys");
    output(
      'RegistrySecret',
      this.registries.secretArn,
      'Takes the addresses and tokens of private registries',
    );
    output('IntegrationsSecret', this.integrationSecrets.secretArn, "Takes the integrations' tokens");
    output('BusName', this.bus.eventBusName, 'Carries the events of every task');
    output('AlarmTopic', this.alarmTopic.topicArn, 'Is told when an alarm begins and ends');
  }
}
