/** What a journey may do to the deployment behind the API's back. Journeys run in another process, hence HTTP. */
import { randomUUID } from 'node:crypto';
import type { Deployment } from './deployment.js';
import { HOST, jsonReply, Listener } from './loopback.js';
import type { ModelRoute } from './model-route.js';
import { CALM, type Disturbances } from './platform.js';
import { REGION } from './stack/account.js';

export type Controls = ReturnType<typeof controlsOf>;

/** Functions are named by a part of their logical id, in any case. */
export function controlsOf(deployment: Deployment, models: ModelRoute) {
  const { stack, lambda, emulator, observer, disturbances, operator } = deployment;

  function functionNamed(name: string) {
    const fn = lambda.functions.find(({ label }) => label.toLowerCase().includes(name));
    if (!fn) throw new Error(`The stack has no ${name} function.`);
    return fn;
  }

  return {
    async begin(modelServerUrl: string) {
      models.leadTo(modelServerUrl);
      observer.lines.length = 0;
      const { Url: url = '', AdminKeySecret: SecretId } = stack.outputs;
      const key: string = (await emulator.call('secretsmanager', 'GetSecretValue', { SecretId }))
        .SecretString;
      observer.keepSecret(key);
      return { url, key, modelOrigin: `http://${HOST}:${models.port}` };
    },

    /** Gives the faults of the journey, once its last invocation has ended. */
    async end() {
      await deployment.quiet();
      Object.assign(disturbances, CALM);
      lambda.down.clear();
      lambda.heldByOthers = 0;
      return observer.takeFaults();
    },

    /** What the person who deployed the stack has in their shell. */
    operatorEnvironment: async () => ({
      AWS_ACCESS_KEY_ID: operator.accessKeyId,
      AWS_SECRET_ACCESS_KEY: operator.secretAccessKey,
      AWS_REGION: REGION,
      AWS_ENDPOINT_URL: deployment.servicesUrl,
      AWS_EC2_METADATA_DISABLED: 'true',
    }),

    busEvents: async () => deployment.busEvents.map(({ detail }) => detail),
    mail: async () => deployment.sns.mail,
    confirmMail: async (address: string) => deployment.sns.confirm(address),
    log: async () => observer.lines,
    keepSecret: async (secret: string) => observer.keepSecret(secret),
    disturb: async (changes: Partial<Disturbances>) => void Object.assign(disturbances, changes),
    kill: async (name: string) => lambda.kill([functionNamed(name)]),
    /** Ends every warm environment, and with it whatever a function has cached. */
    chill: async () => deployment.quiet().then(() => lambda.kill(lambda.functions)),
    holdFunctions: async (count: number) => void (lambda.heldByOthers = count),
    throttles: async () => lambda.throttles,
    takeDown: async (name: string) => void lambda.down.add(functionNamed(name)),
    bringUp: async (name: string) => void lambda.down.delete(functionNamed(name)),

    async fireSchedule(name: string, clockAheadMs: number) {
      await deployment.schedules.find(({ target }) => target === functionNamed(name))!.fire(clockAheadMs);
    },

    async putEvent(Source: string, DetailType: string, detail: object) {
      const entry = {
        EventBusName: stack.outputs.BusName,
        Source,
        DetailType,
        Detail: JSON.stringify(detail),
      };
      await emulator.call('events', 'PutEvents', { Entries: [entry] });
    },

    /** Puts a message on the queue that a function consumes. */
    async sendTo(name: string, MessageBody: string) {
      const { properties } = stack
        .ofType('Lambda::EventSourceMapping')
        .find((mapping) => mapping.properties.FunctionName === functionNamed(name).name)!;
      const ids = { MessageGroupId: randomUUID(), MessageDeduplicationId: randomUUID() };
      const QueueUrl = stack.get(properties.EventSourceArn).attributes.Ref;
      await emulator.call('sqs', 'SendMessage', { QueueUrl, MessageBody, ...ids });
    },
  };
}

export async function serveControls(deployment: Deployment, models: ModelRoute): Promise<string> {
  const controls: Record<string, (...args: any[]) => Promise<unknown>> = controlsOf(deployment, models);
  const listener = await Listener.open(deployment.observer.onError, deployment.signal);
  listener.handler = async ({ url, body }) =>
    jsonReply(200, await controls[url.pathname.slice(1)]!(...JSON.parse(body.toString())));
  return listener.url;
}
