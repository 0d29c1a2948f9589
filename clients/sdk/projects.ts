import { itemsOf, Methods } from './methods.js';
import type { RequestOptions } from './transport.js';
import type {
  NewProject,
  OwnProject,
  Page,
  PageQuery,
  Project,
  ProjectBudget,
  ProjectBudgetRequest,
  ProjectRequest,
  RetentionRequest,
  SpendQuery,
  SpendReport,
} from './types.js';

/** Projects, with their retention, budget and spend. */
export class ProjectMethods extends Methods {
  /** The project of this client's key, and the key's role and terms. Any role may ask. */
  getProject(options?: RequestOptions): Promise<OwnProject> {
    return this.transport.json('GET', ['project'], { ...options });
  }

  /** Replaces both periods: one that is left out becomes never. */
  setRetention(body: RetentionRequest, options?: RequestOptions): Promise<Project> {
    return this.transport.json('PUT', ['project', 'retention'], { body, ...options });
  }

  getProjectBudget(options?: RequestOptions): Promise<ProjectBudget> {
    return this.transport.json('GET', ['budget'], { ...options });
  }

  setProjectBudget(body: ProjectBudgetRequest, options?: RequestOptions): Promise<ProjectBudget> {
    return this.transport.json('PUT', ['budget'], { body, ...options });
  }

  /** The whole report, from as many pages as it has. */
  async getSpend(query?: SpendQuery, options?: RequestOptions): Promise<SpendReport> {
    const read = (page?: SpendQuery): Promise<SpendReport> =>
      this.transport.json('GET', ['spend'], { query: { ...query, ...page }, ...options });
    const { from, to, total, items, next_cursor } = await read();
    if (next_cursor !== null)
      for await (const item of itemsOf((cursor) => read({ from, to, cursor }), next_cursor)) items.push(item);
    return { from, to, total, items, next_cursor: null };
  }

  /** Makes a project and its first admin key. It needs the deployment's own key. */
  createProject(body: ProjectRequest, options?: RequestOptions): Promise<NewProject> {
    return this.transport.json('POST', ['projects'], { body, idempotent: false, ...options });
  }

  /** One page of projects, by name. */
  listProjects(query?: PageQuery, options?: RequestOptions): Promise<Page<Project>> {
    return this.transport.json('GET', ['projects'], { query, ...options });
  }

  iterateProjects(query?: PageQuery, options?: RequestOptions): AsyncGenerator<Project> {
    return itemsOf((cursor) => this.listProjects({ ...query, cursor }, options), query?.cursor);
  }
}
