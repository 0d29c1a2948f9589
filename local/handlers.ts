/** The worker, the subscribers and what the API needs, for one process. Each large part is loaded when first used. */
import { createAgentCatalog } from '../shared/agents/catalog.js';
import type { TaskServices } from '../shared/api/route.js';
import type { Subscriber } from '../shared/bus/subscriber.js';
import { TaskStore } from '../shared/core/task-store.js';
import { createWorker } from '../shared/execution/worker.js';
import { answer, deskBehind } from '../shared/integrations/desk.js';
import { lazyHost } from '../shared/integrations/lazy-host.js';
import { createLearner } from '../shared/learning/subscriber.js';
import type { McpHost } from '../shared/mcp/link.js';
import type { Sandbox } from '../shared/ports/checks.js';
import type { Logger, Ports } from '../shared/ports/index.js';
import type { Settings } from '../shared/settings.js';
import type { SubscriberName } from '../shared/topology.js';
import { LocalCourier } from './courier.js';

/** Only to renew: a worker is told of any change. */
const LEASE_POLL_MS = 5_000;

/** The sandbox's parsers take a while to load, and a task that writes no code never needs them. */
function lazySandbox({ sandbox, installs }: Settings, cacheFolder: string, logger: Logger): Sandbox {
  let loading: Promise<Sandbox> | undefined;
  const load = (): Promise<Sandbox> =>
    (loading ??= import('../shared/sandbox/index.js').then(({ createCheckRunner }) =>
      createCheckRunner(sandbox, { installs, cacheFolder, logger }),
    ));
  return {
    run: async (request, signal) => (await load()).run(request, signal),
    lock: async (request, signal) => (await load()).lock(request, signal),
    lookUp: async (request, signal) => (await load()).lookUp(request, signal),
    probe: async () => (await load()).probe(),
  };
}

/** Only a folder that uses a subscriber pays for loading it. */
function lazySubscriber(load: () => Promise<Subscriber>): Subscriber {
  let loading: Promise<Subscriber> | undefined;
  return async (envelope, signal) => (await (loading ??= load()))(envelope, signal);
}

/** The MCP SDK is loaded only when a server is first used. */
function mcpHostOf({ mcp, runsMcpCommands }: Settings): McpHost {
  const launch: McpHost['launch'] = async (...program) =>
    (await import('./mcp-process.js')).launch(...program);
  return runsMcpCommands ? { ...mcp, launch } : mcp;
}

type WorkerOptions = Parameters<typeof createWorker>[0];

interface HandlerOptions extends Pick<WorkerOptions, 'models' | 'watchLease'> {
  readonly ports: Ports;
  readonly settings: Settings;
  readonly cacheFolder: string;
}

interface Handlers {
  readonly services: TaskServices;
  readonly worker: ReturnType<typeof createWorker>;
  readonly courier: LocalCourier;
  readonly subscribers: Record<SubscriberName, Subscriber>;
}

export function createHandlers({
  ports,
  settings,
  models,
  cacheFolder,
  watchLease,
}: HandlerOptions): Handlers {
  const tasks = new TaskStore(ports);
  const agents = createAgentCatalog();
  const checks = lazySandbox(settings, cacheFolder, ports.logger);
  const connecting = { ports, allowHosts: settings.allowHosts, ...settings.integrations };
  const integrations = lazyHost({ ...connecting, web: () => Promise.resolve(settings.web) });
  const desk = deskBehind(async (question) => answer((await integrations()).desk, question));
  const worker = createWorker({
    ports,
    models,
    checks,
    agents,
    allowHosts: settings.allowHosts,
    web: settings.web,
    mcp: mcpHostOf(settings),
    integrations,
    leasePollMs: LEASE_POLL_MS,
    watchLease,
  });

  const services = { ports, tasks, models, agents, sandbox: checks, desk };
  const courier = new LocalCourier(ports, tasks, settings);
  const subscribers = {
    courier: courier.subscriber,
    learner: createLearner({ ports, tasks }),
    scheduler: lazySubscriber(async () =>
      (await import('../shared/triggers/scheduler.js')).createScheduler(services),
    ),
    progress: lazySubscriber(async () =>
      (await import('../shared/integrations/notion/progress.js')).createProgressKeeper({
        ...connecting,
        tasks,
      }),
    ),
  };
  return { services, worker, courier, subscribers };
}
