import { deskBehind } from '../../../shared/integrations/desk.js';
import { consoleFolder } from '../../../local/console-folder.js';
import { createAgentCatalog } from '../../../shared/agents/catalog.js';
import { createApi } from '../../../shared/api/app.js';
import { createDeadLetterHandler } from '../../../shared/core/dead-letters.js';
import { createOrchestrator } from '../../../shared/core/orchestrator.js';
import { createRelay } from '../../../shared/core/relay.js';
import { createSweeper } from '../../../shared/core/sweeper.js';
import { TaskStore } from '../../../shared/core/task-store.js';
import { createWorker } from '../../../shared/execution/worker.js';
import type { CheckRunner } from '../../../shared/ports/checks.js';
import type { Ports } from '../../../shared/ports/index.js';
import type { Models } from '../../../shared/ports/models.js';

export const ADMIN_KEY = 'simulated';

/** It only ever reads the same files, so all processes and runs share it. */
const agents = createAgentCatalog();

/** All that the product is given. A planted fault replaces a part of it. */
export interface Wiring {
  readonly ports: Ports;
  readonly models: Models;
  readonly checks: CheckRunner;
}

/** The product's real handlers, with the caches of one process. Each is built when first used. */
export class Handlers {
  #tasks: TaskStore | undefined;
  #api: ReturnType<typeof createApi> | undefined;
  #worker: ReturnType<typeof createWorker> | undefined;

  constructor(private readonly wiring: Wiring) {}

  get hasTasks(): boolean {
    return this.#tasks !== undefined;
  }

  get tasks(): TaskStore {
    return (this.#tasks ??= new TaskStore(this.wiring.ports));
  }

  get api(): ReturnType<typeof createApi> {
    const { ports, models } = this.wiring;
    return (this.#api ??= createApi({
      consoleFolder,
      ports,
      models,
      agents,
      tasks: this.tasks,
      adminKey: ADMIN_KEY,
      sandbox: { probe: async () => 'simulated' },
      desk: deskBehind(() => Promise.resolve([])),
      diagnoseHost: async () => [],
    }));
  }

  get work(): ReturnType<typeof createWorker> {
    return (this.#worker ??= createWorker({ ...this.wiring, agents, allowHosts: [] }));
  }

  get orchestrate(): ReturnType<typeof createOrchestrator> {
    return createOrchestrator(this.tasks, this.wiring.ports);
  }

  get relay(): ReturnType<typeof createRelay> {
    return createRelay(this.tasks, this.wiring.ports);
  }

  get sweep(): ReturnType<typeof createSweeper> {
    return createSweeper(this.tasks, this.wiring.ports);
  }

  get bury(): ReturnType<typeof createDeadLetterHandler> {
    return createDeadLetterHandler(this.wiring.ports);
  }
}
