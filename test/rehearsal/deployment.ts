/** Deploys a template onto this machine: the emulator, the proxy before it, the functions and their triggers. */
import { setMaxListeners } from 'node:events';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/errors.js';
import { Sns } from '../delivery/support/sns.js';
import { Meter } from './cost/meter.js';
import { Emulator } from './emulator.js';
import { Authorizer } from './iam/authorizer.js';
import { Chains } from './lambda/chains.js';
import { newCredentials, type Credentials } from './lambda/environment.js';
import { createFunction, type LambdaFunction } from './lambda/function.js';
import { machineWith, pythonMachine } from './lambda/machine.js';
import { LambdaService } from './lambda/service.js';
import { Listener } from './loopback.js';
import type { ModelRoute } from './model-route.js';
import { openTraceDaemon, routesOf, type Routes } from './network.js';
import { Observer } from './observer.js';
import { CALM, type Platform } from './platform.js';
import { CheckingProxy } from './proxy/proxy.js';
import { openRegistry } from './registry.js';
import { provision } from './stack/provision.js';
import { Stack } from './stack/stack.js';
import type { Assembly } from './stack/synthesize.js';
import type { Tools } from './tools.js';
import { createHttpApi } from './triggers/http-api.js';
import { startMappings } from './triggers/mappings.js';
import { startRules, subscribe, type Schedule } from './triggers/rules.js';

/** Longer than any pause between one invocation and the next that it causes, timers aside. */
const QUIET_MS = 600;

/** What all the deployments of one rehearsal share. */
export interface Venue {
  readonly tools: Tools;
  readonly assembly: Assembly;
  readonly models: ModelRoute;
  /** Takes every log line and SDK call. */
  readonly transcript: Writable;
}

export interface Deployment extends Platform {
  readonly servicesUrl: string;
  readonly operator: Credentials;
  readonly schedules: readonly Schedule[];
  /** Every event so far, as a user's rule on the stack's bus would get it. */
  readonly busEvents: readonly any[];
  /** Resolves once no function has run for a moment. */
  readonly quiet: () => Promise<void>;
}

async function assemble(
  { tools, assembly, models, transcript }: Venue,
  signal: AbortSignal,
): Promise<Deployment> {
  const observer = new Observer(transcript, signal);
  const listen = () => Listener.open(observer.onError, signal);
  const [services, httpApi, traceDaemon] = await Promise.all([listen(), listen(), openTraceDaemon(signal)]);
  const stack = new Stack(assembly, { services: services.url, httpApi: httpApi.url });
  const emulator = await Emulator.start(tools.python, signal);
  await provision(stack, emulator);
  const registryPort = await openRegistry(stack, emulator, tools.wheels, signal);

  const iam = await Authorizer.load(stack, tools.iamSimulator);
  const functions = await Promise.all(
    stack.ofType('Lambda::Function').map((resource) => createFunction(stack, resource, iam)),
  );
  const machine = machineWith(tools.node);
  const routes = new Map<LambdaFunction, Routes>();
  const placeOf = (fn: LambdaFunction) => ({
    machine: fn.isPython ? pythonMachine(tools.python, fn.bundle) : machine(fn.bundle, fn.diskMb),
    servicesUrl: services.url,
    traceDaemon,
    routes: routes.get(fn) ?? {},
  });
  const meter = new Meter();
  const lambda = new LambdaService(functions, placeOf, observer, meter, signal);
  const disturbances = { ...CALM };
  const platform = {
    stack,
    emulator,
    iam,
    lambda,
    sns: new Sns(),
    chains: new Chains(),
    observer,
    meter,
    disturbances,
    signal,
  };

  const operator = newCredentials();
  const proxy = new CheckingProxy(platform, operator);
  services.handler = (request) => proxy.handle(request);
  for (const fn of functions)
    routes.set(fn, await routesOf(fn, { services, modelPort: models.port, registryPort, proxy, listen }));

  const busEvents: unknown[] = [];
  for (const { name } of stack.ofType('Events::EventBus')) {
    const everything = { EventBusName: name, EventPattern: { source: [{ prefix: '' }] } };
    await subscribe(platform, everything, (event) => busEvents.push(event));
  }
  await startMappings(platform);
  httpApi.handler = createHttpApi(platform);
  const schedules = await startRules(platform);
  // A rate starts to count with a first run, when its rule is created.
  await Promise.all(schedules.map(({ fire }) => fire()));

  async function quiet(): Promise<void> {
    while (lambda.idleMs < QUIET_MS) await sleep(50, undefined, { signal });
  }
  return { ...platform, servicesUrl: services.url, operator, schedules, busEvents, quiet };
}

/** Rejects where CloudFormation would fail. Everything that it started ends when `use` does. */
export async function withDeployment<Result>(
  venue: Venue,
  use: (deployment: Deployment) => Promise<Result>,
): Promise<Result> {
  const life = new AbortController();
  setMaxListeners(0, life.signal);
  try {
    const deployment = await assemble(venue, life.signal);
    return await use(deployment).catch((cause: unknown) => {
      // A caller sees only the symptom, such as a 500.
      throw new Error([messageOf(cause), ...deployment.observer.takeFaults()].join('\n  '), { cause });
    });
  } finally {
    life.abort();
  }
}
