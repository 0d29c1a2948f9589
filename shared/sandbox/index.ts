import { join } from 'node:path';
import { derivedId } from '../hash.js';
import { lazily } from '../lazily.js';
import type { CheckRequest, LockRequest, Sandbox } from '../ports/checks.js';
import type { Logger } from '../ports/index.js';
import { containerFor } from './container.js';
import { processTempFolder, removeAbandonedFolders } from './folder.js';
import { detectIsolation, type Isolation } from './isolation.js';
import type { Host } from './job.js';
import { limitsOf } from './limits.js';
import { describePython } from './python.js';
import { runBuilds } from './run-builds.js';
import { runCheck } from './run-check.js';
import type { SandboxSettings } from './settings.js';
import { Slots, slotsForMachine } from './slots.js';
import { DiskCache } from '../environments/disk-cache.js';
import type { InstallHost } from '../environments/installer.js';
import { registriesOf } from '../environments/registries.js';
import { createRunner, type Workshop } from '../environments/runner.js';
import { installSettingsSchema, type InstallSettings } from '../environments/settings.js';

export interface RunnerOptions {
  /** Default: the machine's own registries and Python. */
  readonly installs?: InstallSettings | undefined;
  /** Gets a folder for each project that installs anything. Default: one that lasts as long as the process. */
  readonly cacheFolder?: string | undefined;
  readonly logger?: Logger | undefined;
  /** Changes the isolation of the checks themselves. Installs and builds keep the machine's. Default: no change. */
  readonly adapt?: ((isolation: Isolation) => Isolation) | undefined;
}

/** Installs mostly wait for the network, so they take no check's slot. */
const INSTALLS_AT_ONCE = 2;

/**
 * Runs checks on this machine. It costs nothing until the first one, which finds the isolation to use.
 * A failure to find one is not kept: the user may install what is missing, and retry without a restart.
 */
export function createCheckRunner(
  settings: SandboxSettings,
  {
    installs = installSettingsSchema.parse({}),
    cacheFolder = processTempFolder(),
    logger,
    adapt,
  }: RunnerOptions = {},
): Sandbox {
  const slots = new Slots(settings.concurrency ?? slotsForMachine(settings.memoryMb));
  const installSlots = new Slots(INSTALLS_AT_ONCE);
  const findPython = lazily(() => describePython(installs.python));
  let hasDetected = false;
  const findIsolation = lazily(async () => {
    const isolation = await detectIsolation(settings.isolation);
    await removeAbandonedFolders();
    hasDetected = true;
    return isolation;
  });

  function workshopFor(request: LockRequest | CheckRequest): Workshop {
    const { task, environment, priority = 0 } = request;
    const limits = limitsOf(
      settings,
      environment,
      'check' in request ? request.check.timeout_seconds : undefined,
    );
    const layers = new DiskCache(join(cacheFolder, task.project), installs.cacheMb);
    const host = async (): Promise<Host> => {
      const isolation = await (environment?.image
        ? containerFor(environment.image, limits)
        : findIsolation());
      return { isolation, settings, layers, findPython };
    };
    // Imported late, since most checks install nothing.
    const installer = <Result>(
      signal: AbortSignal,
      work: (module: typeof import('../environments/installer.js'), host: InstallHost) => Promise<Result>,
    ) =>
      installSlots.use(signal, priority, async () =>
        work(await import('../environments/installer.js'), {
          ...(await host()),
          registries: registriesOf(installs),
        }),
      );

    return {
      async runtime(language) {
        const { npm, pypi } = registriesOf(installs);
        if (language === 'python') {
          const { version, platform } = await findPython();
          return { id: derivedId(version, platform, pypi.url), layers: [] };
        }
        // Install scripts run only where they can be confined.
        const runsScripts = (await findIsolation()).confinesPrograms || settings.allowUnconfined;
        return {
          id: derivedId(
            process.versions.modules,
            process.platform,
            process.arch,
            npm.url,
            String(runsScripts),
          ),
          layers: [],
        };
      },
      has: (key) => layers.has(key),
      install(key, job, signal) {
        logger?.info('Installing dependencies', {
          project: task.project,
          task_id: task.task_id,
          manager: job.manager,
        });
        return installer(signal, ({ install }, at) => install(key, job, at, signal));
      },
      lock: (job, signal) => installer(signal, ({ lock }, at) => lock(job, at, signal)),
      lookUp: async (packages, signal) =>
        (await import('../environments/latest.js')).lookUp(packages, registriesOf(installs), signal),
      build: (job, signal) => slots.use(signal, priority, async () => runBuilds(job, await host(), signal)),
      check: (job, signal) =>
        slots.use(signal, priority, async () => {
          const { isolation, ...rest } = await host();
          return runCheck(job, { ...rest, isolation: adapt?.(isolation) ?? isolation }, signal);
        }),
    };
  }

  return {
    ...createRunner(workshopFor),
    async probe() {
      // What worked at first may have been removed or forbidden since.
      const isolation = hasDetected ? detectIsolation((await findIsolation()).level) : findIsolation();
      return (await isolation).level;
    },
  };
}
