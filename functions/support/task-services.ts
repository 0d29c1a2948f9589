import { createAgentCatalog } from '../../shared/agents/catalog.js';
import type { TaskServices } from '../../shared/api/route.js';
import { createAwsPorts } from '../../shared/aws/ports.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { deskBehind } from '../../shared/integrations/desk.js';
import { createModels } from '../../shared/models/index.js';
import type { Settings } from '../../shared/settings.js';
import { logger } from './telemetry.js';

/** For a function that the topology says `admitsTasks`. */
export function createTaskServices({ models }: Settings): TaskServices {
  const ports = createAwsPorts(logger);
  return {
    ports,
    tasks: new TaskStore(ports),
    models: createModels(models),
    agents: createAgentCatalog(),
    // Few tasks need Lambda's client, so no cold start waits for it.
    sandbox: { probe: async () => (await import('./sandbox-probe.js')).probeSandbox() },
    desk: deskBehind(async (question) => (await import('./ask-publisher.js')).askPublisher(question)),
  };
}
