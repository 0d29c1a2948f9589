/** Gets a check the layers that it needs, making only those that are missing, and then has it run. */
import { Project } from '../checks/project.js';
import { hasCode } from '../errors.js';
import { derivedId } from '../hash.js';
import type {
  CheckRequest,
  CheckRun,
  CheckRunner,
  Latest,
  LockRequest,
  PackageName,
  ProducedFile,
} from '../ports/checks.js';
import type { BuildJob, CheckJob } from '../sandbox/job.js';
import { buildsOf } from './builds.js';
import { digestOf, isForNode, type Install } from './install.js';
import type { InstallJob } from './installer.js';
import { needsOf, staleInstallsOf } from './needs.js';
import { SharedWork } from './shared-work.js';

export interface Runtime {
  /** Differs wherever the same manifests would install differently. */
  readonly id: string;
  /** What a job needs in order to have this runtime at all. */
  readonly layers: readonly string[];
}

/** Where a deployment does each kind of job, on behalf of one request. */
export interface Workshop {
  runtime(language: 'node' | 'python', signal: AbortSignal): Promise<Runtime>;
  has(key: string): Promise<boolean>;
  install(key: string, job: InstallJob, signal: AbortSignal): Promise<void>;
  lock(job: InstallJob, signal: AbortSignal): Promise<readonly ProducedFile[]>;
  lookUp(packages: readonly PackageName[], signal: AbortSignal): Promise<readonly Latest[]>;
  build(job: BuildJob, signal: AbortSignal): Promise<void>;
  check(job: CheckJob, signal: AbortSignal): Promise<CheckRun>;
}

/** Raise it when a layer made by older code would no longer do. */
const LAYER_FORMAT = 1;

class Preparation {
  readonly layers: string[] = [];
  pythonRoot: string | undefined;
  isCached = true;

  constructor(
    private readonly request: CheckRequest,
    private readonly workshop: Workshop,
    private readonly shared: SharedWork,
    private readonly signal: AbortSignal,
  ) {}

  async complete(): Promise<void> {
    const project = new Project(this.request.files);
    const { installs, pythonRoot } = needsOf(this.request, project);
    this.pythonRoot = pythonRoot;
    if (pythonRoot !== undefined)
      this.layers.push(...(await this.workshop.runtime('python', this.signal)).layers);
    for (const install of installs) {
      const key = await this.#install(install);
      if (isForNode(install)) await this.#build(project, install, key);
    }
  }

  async #install(install: Install): Promise<string> {
    const { manager, root, files } = install;
    const { id, layers } = await this.workshop.runtime(isForNode(install) ? 'node' : 'python', this.signal);
    const key = derivedId(LAYER_FORMAT, id, manager, root, digestOf(files));
    await this.#ensure([key], (_, signal) => this.workshop.install(key, { ...install, layers }, signal));
    return key;
  }

  async #build(project: Project, { root, files: manifests }: Install, installKey: string): Promise<void> {
    const { files, environment } = this.request;
    // This layer serves every version of the code, so its scripts see none of it.
    const scripts = {
      key: derivedId(installKey, 'scripts'),
      kind: 'dependencies',
      folder: root,
      scripts: [],
    } as const;
    await this.#ensure([scripts.key], (_, signal) =>
      this.workshop.build({ files: manifests, layers: [installKey], builds: [scripts], environment }, signal),
    );

    const builds = buildsOf(project, root, scripts.key, environment?.setup === undefined);
    const keys = builds.map(({ key }) => key);
    await this.#ensure(keys, (missing, signal) => {
      const layers = [installKey, scripts.key, ...keys.filter((key) => !missing.includes(key))];
      const due = builds.filter(({ key }) => missing.includes(key));
      return this.workshop.build({ files, layers, builds: due, environment }, signal);
    });
  }

  async #ensure(
    keys: string[],
    make: (missing: string[], signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const findMissing = async (): Promise<string[]> => {
      const present = await Promise.all(keys.map((key) => this.workshop.has(key)));
      return keys.filter((_, index) => !present[index]);
    };
    if ((await findMissing()).length > 0) {
      this.isCached = false;
      await this.shared.join([this.request.task.project, ...keys].join(), this.signal, async (signal) => {
        // Another caller may have finished while this one looked.
        const missing = await findMissing();
        if (missing.length > 0) await make(missing, signal);
      });
    }
    this.layers.push(...keys);
  }
}

function notSetUp({ check }: CheckRequest, message: string): CheckRun {
  const [reason = '', ...output] = message.split('\n');
  const { name, command } = check;
  const nothingRan = { exit_code: null, runner: null, tests: null, isolation: 'none', duration_ms: 0 };
  return {
    result: { name, command, passed: false, reason, output: output.join('\n'), ...nothingRan },
    outcomes: {},
    isBroken: true,
    produced: [],
  };
}

/** `workshopFor` throws `sandbox_unavailable` if the deployment cannot serve the request. */
export function createRunner(workshopFor: (request: LockRequest | CheckRequest) => Workshop): CheckRunner {
  const shared = new SharedWork();
  return {
    async run(request, signal) {
      signal.throwIfAborted();
      const workshop = workshopFor(request);
      const startedAt = performance.now();
      const preparation = new Preparation(request, workshop, shared, signal);
      try {
        await preparation.complete();
      } catch (error) {
        if (hasCode(error, 'invalid_input')) return notSetUp(request, error.message);
        throw error;
      }
      const { layers, pythonRoot, isCached } = preparation;
      const installed = layers.length > 0 && {
        install_ms: Math.round(performance.now() - startedAt),
        install_cached: isCached,
      };

      const { task, priority, ...job } = request;
      const { result, ...run } = await workshop.check({ ...job, layers, pythonRoot }, signal);
      return { ...run, result: { ...result, usage: result.usage && { ...result.usage, ...installed } } };
    },

    async lock(request, signal) {
      const lockfiles: ProducedFile[] = [];
      for (const install of staleInstallsOf(request, new Project(request.files))) {
        const workshop = workshopFor(request);
        const { layers } = await workshop.runtime(isForNode(install) ? 'node' : 'python', signal);
        lockfiles.push(...(await workshop.lock({ ...install, layers }, signal)));
      }
      return lockfiles;
    },

    lookUp: ({ task, packages }, signal) => workshopFor({ task, files: [] }).lookUp(packages, signal),
  };
}
