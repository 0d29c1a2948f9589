import type { Principal } from '../access/api-keys.js';
import { Library } from '../definitions/library.js';
import { ProjectDefinitions } from '../definitions/store.js';
import type { Caller, TaskServices } from './route.js';

/** Gives a key's holder its project's definitions. One library serves them all, and caches what it has read. */
export function callersOf(services: TaskServices): (key: Principal, request: Request) => Caller {
  const library = new Library(services.ports.blobs, services.agents);
  return (key, request) => {
    const { project } = key;
    const definitions = new ProjectDefinitions(library, services.ports, project);
    return {
      ...services,
      key,
      project,
      request,
      definitions,
      agents: definitions.agents,
      agentsOf: (task) => library.catalog(project, task.definitions),
    };
  };
}
