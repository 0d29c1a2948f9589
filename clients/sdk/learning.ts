import type {
  LearningRequest,
  LearningView as Learning,
  RatingRequest,
} from '../../shared/api/schemas/learning.js';
import type {
  LessonApproval,
  LessonDetail,
  LessonEditRequest,
  LessonQuery,
  LessonRequest,
  Memory,
} from '../../shared/api/schemas/lesson.js';
import type { Lesson } from '../../shared/learning/lessons/lesson.js';
import { itemsOf, Methods } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Deletion, Page, Task } from './types.js';

export type { Learning, LearningRequest, Memory, RatingRequest };
export type { Lesson, LessonApproval, LessonDetail, LessonEditRequest, LessonQuery, LessonRequest };

/** The project's settings for learning, and the lessons that it has learned. */
export class LearningMethods extends Methods {
  getLearning(options?: RequestOptions): Promise<Learning> {
    return this.transport.json('GET', ['learning'], { ...options });
  }

  /** What is left out stays as it is. */
  setLearning(body: LearningRequest, options?: RequestOptions): Promise<Learning> {
    return this.transport.json('PUT', ['learning'], { body, ...options });
  }

  listLessons(query?: LessonQuery, options?: RequestOptions): Promise<Page<Lesson>> {
    return this.transport.json('GET', ['lessons'], { query, ...options });
  }

  iterateLessons(query?: LessonQuery, options?: RequestOptions): AsyncGenerator<Lesson> {
    return itemsOf((cursor) => this.listLessons({ ...query, cursor }, options), query?.cursor);
  }

  getLesson(id: string, options?: RequestOptions): Promise<LessonDetail> {
    return this.transport.json('GET', ['lessons', id], { ...options });
  }

  addLesson(body: LessonRequest, options?: RequestOptions): Promise<Lesson> {
    return this.transport.json('POST', ['lessons'], { body, ...options });
  }

  editLesson(id: string, body: LessonEditRequest, options?: RequestOptions): Promise<Lesson> {
    return this.transport.json('PUT', ['lessons', id], { body, ...options });
  }

  /** Give the `text` that the person read, and it rejects with `wrong_state` if the lesson has changed since. */
  approveLesson(id: string, body: LessonApproval = {}, options?: RequestOptions): Promise<Lesson> {
    return this.transport.json('POST', ['lessons', id, 'approve'], { body, ...options });
  }

  deleteLesson(id: string, options?: RequestOptions): Promise<Deletion> {
    return this.transport.json('DELETE', ['lessons', id], { ...options });
  }

  exportMemory(agent: string, options?: RequestOptions): Promise<Memory> {
    return this.transport.json('GET', ['memory', agent], { ...options });
  }

  rateTask(taskId: string, body: RatingRequest, options?: RequestOptions): Promise<Task> {
    return this.transport.json('POST', ['tasks', taskId, 'rate'], { body, ...options });
  }
}
