import type {
  ChangeDiff,
  ChangeQuery,
  Changes,
  ChangesQuery,
  Evidence,
} from '../../shared/api/schemas/result.js';
import { Methods } from './methods.js';
import type { RequestOptions } from './transport.js';

export type { ChangeDiff, ChangeQuery, Changes, ChangesQuery, Evidence };

/** What a task changed, and what the gate made of it. */
export class ResultMethods extends Methods {
  listChanges(taskId: string, query?: ChangesQuery, options?: RequestOptions): Promise<Changes> {
    return this.transport.json('GET', ['tasks', taskId, 'changes'], { query, ...options });
  }

  getChange(taskId: string, query: ChangeQuery, options?: RequestOptions): Promise<ChangeDiff> {
    return this.transport.json('GET', ['tasks', taskId, 'change'], { query, ...options });
  }

  getEvidence(taskId: string, options?: RequestOptions): Promise<Evidence> {
    return this.transport.json('GET', ['tasks', taskId, 'evidence'], { ...options });
  }
}
