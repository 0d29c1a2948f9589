/** Wires the handlers that the Lambda functions run to the local adapters, in one process. */
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { createApi } from '../shared/api/app.js';
import { createDeadLetterHandler } from '../shared/core/dead-letters.js';
import { createOrchestrator } from '../shared/core/orchestrator.js';
import { createRelay } from '../shared/core/relay.js';
import { createSweeper } from '../shared/core/sweeper.js';
import { forEachRole } from '../shared/domain/roles.js';
import { messageOf } from '../shared/errors.js';
import { createModels } from '../shared/models/index.js';
import { systemClock } from '../shared/ports/clock.js';
import type { Logger, Ports } from '../shared/ports/index.js';
import type { Bus } from '../shared/ports/messaging.js';
import type { Models } from '../shared/ports/models.js';
import { createJanitor } from '../shared/retention/janitor.js';
import type { Settings } from '../shared/settings.js';
import { JANITOR_INTERVAL_SECONDS, SWEEP_INTERVAL_SECONDS } from '../shared/topology.js';
import { announceDue } from '../shared/triggers/timetable.js';
import { createLocalBus } from './adapters/bus.js';
import { openStore, type LocalStore } from './adapters/index.js';
import { createQueuePumps } from './adapters/queues.js';
import { adminKeyOf } from './admin-key.js';
import { catchUp } from './catch-up.js';
import { consoleFolder } from './console-folder.js';
import { diagnoseLocal } from './diagnostics.js';
import { createHandlers } from './handlers.js';
import { watchingLeases } from './lease-watch.js';
import { Lull } from './lull.js';
import { countingDeadLetters, countingFailures, timing } from './metered-handlers.js';
import { createLocalMetrics } from './metrics.js';
import { repeat } from './repeat.js';

export interface DeploymentOptions {
  readonly dataDir: string;
  readonly settings: Settings;
  readonly logger: Logger;
  /** Default: those that the settings name. The demo gives its replay here. */
  readonly models?: Models;
  /** Is given every event. Default: they go only to Muster's own subscribers. */
  readonly bus?: Bus;
  /** Serves the API but runs no agents, so that a quick look at a data folder spends nothing. Default: false. */
  readonly idle?: boolean;
  /** Wraps the ports, as the benchmark does to count writes. */
  readonly instrument?: (ports: Ports) => Ports;
}

/** One opening of the data folder. Once its store has failed, it can only be stopped. */
export interface Deployment extends Pick<LocalStore, 'failed' | 'failure'> {
  readonly adminKey: string;
  readonly fetch: (request: Request) => Response | Promise<Response>;
  /** Recovers every unfinished task, and begins to work. */
  readonly start: () => Promise<void>;
  /** Runs the janitor now, as its schedule does each hour. */
  readonly tidy: () => Promise<void>;
  /** Gives calls in flight a moment to finish, and releases the data folder. */
  readonly stop: () => Promise<void>;
}

const LULL_MS = 5_000;
const LULL_PATIENCE_MS = 86_400_000;
const TIMETABLE_MS = 10_000;
const RELAY_GATHER_MS = 50;
/** Soon enough for a process that runs one task, and late enough to leave recovery the disk. */
const FIRST_TIDY_MS = 30_000;

/** A failed store makes every worker, queue and request fail. Its owner reports the one cause instead. */
function quietAfterFailure(logger: Logger, store: LocalStore): Logger {
  return {
    info: (message, fields) => logger.info(message, fields),
    error(message, fields) {
      if (!store.failure()) logger.error(message, fields);
    },
  };
}

export function openDeployment({
  dataDir,
  settings,
  logger: ownersLogger,
  models = createModels(settings.models),
  bus: onward,
  idle = false,
  instrument = (ports) => ports,
}: DeploymentOptions): Deployment {
  const store = openStore(dataDir);
  const logger = quietAfterFailure(ownersLogger, store);
  const adminKey = settings.apiKey ?? adminKeyOf(dataDir);
  const clock = systemClock;
  const pumps = createQueuePumps({ clock, logger });
  const { ledger, blobs, flush, serveSigned } = store;
  const { records, watchLease } = watchingLeases(store.records);
  const { queues, timers } = pumps;
  const { maxRunning, rateLimit } = settings;
  const capacity = maxRunning === undefined ? undefined : { maxRunning: () => Promise.resolve(maxRunning) };
  const metrics = createLocalMetrics();
  const bus = createLocalBus({ records, clock, logger, metrics }, onward);
  const ports = instrument({
    ledger,
    records,
    blobs,
    flush,
    queues,
    timers,
    bus,
    clock,
    logger,
    metrics,
    capacity,
  });

  const cacheFolder = join(dataDir, 'cache');
  const { services, worker, courier, subscribers } = createHandlers({
    ports,
    settings,
    models,
    cacheFolder,
    watchLease,
  });
  const { tasks } = services;
  const sweep = createSweeper(tasks, ports);
  const diagnoseHost = () => diagnoseLocal(dataDir, idle, maxRunning);
  const api = createApi({
    ...services,
    courier,
    diagnoseHost,
    runsMcpCommands: settings.runsMcpCommands,
    adminKey,
    consoleFolder,
    rateLimit,
    serveSigned,
    serveMetrics: metrics.serve,
  });

  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);
  const runAgents = async (bodies: string[]): Promise<void> => {
    for (const body of bodies) await worker(body, { remainingMs: Infinity, shutdown: shutdown.signal });
  };
  const lull = new Lull(LULL_MS);
  const consumers = {
    reports: lull.noting(countingFailures(metrics, createOrchestrator(tasks, ports, rateLimit))),
    ...forEachRole((role) => countingFailures(metrics, timing(metrics, role, runAgents))),
  };
  const logFailureOf = (what: string) => (error: unknown) =>
    logger.error(`The ${what} failed`, { error: messageOf(error) });
  const janitor = createJanitor(tasks, ports);
  let scrubbing: Promise<void> | undefined;
  /** Rebuilding the file holds up everything else, so it waits for a lull or a stop. */
  function scrubLater(): void {
    scrubbing ??= lull
      .wait(LULL_PATIENCE_MS, shutdown.signal)
      .then(store.scrub)
      .catch(logFailureOf('janitor'))
      .finally(() => (scrubbing = undefined));
  }
  const tidy = (): Promise<void> => janitor(shutdown.signal).catch(logFailureOf('janitor')).then(scrubLater);
  const schedules: Promise<void>[] = [];
  let stopRelay: (() => Promise<void>) | undefined;
  const startRelay = (): void =>
    void (stopRelay ??= store.relayTo(createRelay(tasks, ports), logFailureOf('relay'), RELAY_GATHER_MS));

  return {
    adminKey,
    fetch: lull.noting((request: Request) => pumps.hurry().then(() => api.fetch(request))),
    failed: store.failed,
    failure: store.failure,
    tidy: () => janitor(shutdown.signal).finally(store.scrub),
    async start() {
      if (idle) return;
      await sweep({ afterRestart: true });
      // The sweeper only logs what it cannot write, so this is where a disk that is still full shows.
      await flush();
      pumps.start(consumers, countingDeadLetters(metrics, createDeadLetterHandler(ports)));
      await bus.start(subscribers);
      await courier.wake();
      startRelay();
      const [sweepMs, tidyMs] = [SWEEP_INTERVAL_SECONDS * 1_000, JANITOR_INTERVAL_SECONDS * 1_000];
      const lookAtTimetable = (): Promise<void> => announceDue(ports).catch(logFailureOf('timetable'));
      await lookAtTimetable();
      schedules.push(
        repeat(lookAtTimetable, TIMETABLE_MS, TIMETABLE_MS, shutdown.signal),
        repeat(() => sweep().catch(logFailureOf('sweeper')), sweepMs, sweepMs, shutdown.signal),
        repeat(tidy, FIRST_TIDY_MS, tidyMs, shutdown.signal),
      );
    },
    async stop() {
      shutdown.abort();
      const drains = {
        progress: () => bus.drain('progress', subscribers.progress),
        learner: () => bus.drain('learner', subscribers.learner),
        courier: () => bus.drain('courier', subscribers.courier).then(() => courier.idle()),
      };
      // Nothing is lost if this fails, or if the store is closed already: the events wait for the next start.
      const caughtUp = catchUp(store, startRelay, drains).catch(() => undefined);
      await Promise.all([pumps.stop(), caughtUp.then(bus.stop).then(() => courier.stop()), ...schedules]);
      await scrubbing;
      await store.close();
    },
  };
}
