import type {
  ExperienceCondition,
  ExperienceDeletion,
  ExperienceDiff,
  ExperienceEdit,
  ExperienceProposal,
  ExperienceResults,
  ExperienceRollback,
  ExperienceSummary,
  ExperienceVersion,
  ExperienceView as Experience,
  NewExperienceLesson,
} from '../../shared/api/schemas/experience.js';
import type { Lesson as ExperienceLesson } from '../../shared/learning/experience/library.js';
import { itemsOf, Methods, once, type CreateOptions } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page, PageQuery } from './types.js';

export type {
  Experience,
  ExperienceCondition,
  ExperienceDeletion,
  ExperienceDiff,
  ExperienceEdit,
  ExperienceLesson,
  ExperienceProposal,
  ExperienceResults,
  ExperienceRollback,
  ExperienceSummary,
  ExperienceVersion,
  NewExperienceLesson,
};

const VERSIONS = ['experience', 'versions'];
const LESSONS = ['experience', 'lessons'];
const pathOf = (version: number, ...rest: string[]): string[] => [...VERSIONS, String(version), ...rest];

/** The versioned library that `muster learn` builds. */
export class ExperienceMethods extends Methods {
  getExperience(options?: RequestOptions): Promise<Experience> {
    return this.transport.json('GET', ['experience'], { ...options });
  }

  listExperienceVersions(query?: PageQuery, options?: RequestOptions): Promise<Page<ExperienceSummary>> {
    return this.transport.json('GET', VERSIONS, { query, ...options });
  }

  iterateExperienceVersions(query?: PageQuery, options?: RequestOptions): AsyncGenerator<ExperienceSummary> {
    return itemsOf((cursor) => this.listExperienceVersions({ ...query, cursor }, options), query?.cursor);
  }

  getExperienceVersion(version: number, options?: RequestOptions): Promise<ExperienceVersion> {
    return this.transport.json('GET', pathOf(version), { ...options });
  }

  diffExperienceVersion(
    version: number,
    query?: { readonly from?: number | undefined },
    options?: RequestOptions,
  ): Promise<ExperienceDiff> {
    return this.transport.json('GET', pathOf(version, 'diff'), { query, ...options });
  }

  proposeExperienceVersion(body: ExperienceProposal, options?: CreateOptions): Promise<ExperienceVersion> {
    return this.transport.json('POST', VERSIONS, { body, ...once(options) });
  }

  recordExperienceTrial(
    version: number,
    body: ExperienceResults,
    options?: RequestOptions,
  ): Promise<ExperienceVersion> {
    return this.transport.json('PUT', pathOf(version, 'trial'), { body, ...options });
  }

  /** Rejects with `version_conflict` unless the version's base is in use. */
  adoptExperienceVersion(version: number, options?: RequestOptions): Promise<Experience> {
    return this.transport.json('POST', pathOf(version, 'adopt'), { ...options });
  }

  /** `version` is the one in use, which is to be left. */
  rollBackExperienceVersion(
    version: number,
    body: ExperienceRollback = {},
    options?: RequestOptions,
  ): Promise<Experience> {
    return this.transport.json('POST', pathOf(version, 'rollback'), { body, ...options });
  }

  deleteExperienceVersion(version: number, options?: RequestOptions): Promise<ExperienceDeletion> {
    return this.transport.json('DELETE', pathOf(version), { idempotent: false, ...options });
  }

  addExperienceLesson(body: NewExperienceLesson, options?: CreateOptions): Promise<ExperienceVersion> {
    return this.transport.json('POST', LESSONS, { body, ...once(options) });
  }

  editExperienceLesson(
    id: string,
    body: ExperienceEdit,
    options?: CreateOptions,
  ): Promise<ExperienceVersion> {
    return this.transport.json('PUT', [...LESSONS, id], { body, ...once(options) });
  }

  deleteExperienceLesson(
    id: string,
    query?: ExperienceCondition,
    options?: CreateOptions,
  ): Promise<ExperienceVersion> {
    return this.transport.json('DELETE', [...LESSONS, id], { query, ...once(options) });
  }
}
