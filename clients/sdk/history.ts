import type { DeletionView } from '../../shared/api/schemas/common.js';
import type {
  ClearedView,
  Estimate,
  EstimateRequest,
  RunEdit,
  RunView,
  SuggestionView,
} from '../../shared/api/schemas/history.js';
import type { SkillDetailView, SkillRequest, SkillReset, SkillView } from '../../shared/api/schemas/skill.js';
import { itemsOf, Methods } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page, PageQuery } from './types.js';

export type { Estimate, EstimateRequest, SkillRequest, SkillReset };
export type Skill = SkillView;
export type SkillDetail = SkillDetailView;
export type Suggestion = SuggestionView;
export type TaughtRun = RunView;
export type TaughtRunEdit = RunEdit;
export type ClearedHistory = ClearedView;

/** What finished tasks have taught: which agent is best at each skill, and what a plan will take. */
export class HistoryMethods extends Methods {
  listSkills(query?: PageQuery, options?: RequestOptions): Promise<Page<Skill>> {
    return this.transport.json('GET', ['skills'], { query, ...options });
  }

  iterateSkills(query?: PageQuery, options?: RequestOptions): AsyncGenerator<Skill> {
    return itemsOf((cursor) => this.listSkills({ ...query, cursor }, options), query?.cursor);
  }

  getSkill(skill: string, options?: RequestOptions): Promise<SkillDetail> {
    return this.transport.json('GET', ['skills', skill], { ...options });
  }

  setSkill(skill: string, body: SkillRequest, options?: RequestOptions): Promise<SkillDetail> {
    return this.transport.json('PUT', ['skills', skill], { body, ...options });
  }

  resetSkill(skill: string, body: SkillReset = {}, options?: RequestOptions): Promise<SkillDetail> {
    return this.transport.json('POST', ['skills', skill, 'reset'], { body, ...options });
  }

  /** Runs and stores nothing. */
  estimatePlan(body: EstimateRequest, options?: RequestOptions): Promise<Estimate> {
    return this.transport.json('POST', ['estimates'], { body, ...options });
  }

  listSuggestions(taskId: string, options?: RequestOptions): Promise<Page<Suggestion>> {
    return this.transport.json('GET', ['tasks', taskId, 'suggestions'], { ...options });
  }

  dismissSuggestion(id: string, options?: RequestOptions): Promise<DeletionView> {
    return this.transport.json('DELETE', ['suggestions', id], { ...options });
  }

  listHistory(query?: PageQuery, options?: RequestOptions): Promise<Page<TaughtRun>> {
    return this.transport.json('GET', ['history'], { query, ...options });
  }

  iterateHistory(query?: PageQuery, options?: RequestOptions): AsyncGenerator<TaughtRun> {
    return itemsOf((cursor) => this.listHistory({ ...query, cursor }, options), query?.cursor);
  }

  getHistory(taskId: string, options?: RequestOptions): Promise<TaughtRun> {
    return this.transport.json('GET', ['history', taskId], { ...options });
  }

  editHistory(taskId: string, body: TaughtRunEdit, options?: RequestOptions): Promise<TaughtRun> {
    return this.transport.json('PUT', ['history', taskId], { body, ...options });
  }

  deleteHistory(taskId: string, options?: RequestOptions): Promise<DeletionView> {
    return this.transport.json('DELETE', ['history', taskId], { ...options });
  }

  /** Call it again while `more` is set. */
  clearHistory(options?: RequestOptions): Promise<ClearedHistory> {
    return this.transport.json('DELETE', ['history'], { ...options });
  }
}
