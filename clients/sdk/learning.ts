import type { LearningRequest, LearningView as Learning } from '../../shared/api/learning-schemas.js';
import { Methods } from './methods.js';
import type { RequestOptions } from './transport.js';

export type { Learning, LearningRequest };

/** The project's settings for learning, and the lessons that it has learned. */
export class LearningMethods extends Methods {
  getLearning(options?: RequestOptions): Promise<Learning> {
    return this.transport.json('GET', ['learning'], { ...options });
  }

  /** What is left out stays as it is. */
  setLearning(body: LearningRequest, options?: RequestOptions): Promise<Learning> {
    return this.transport.json('PUT', ['learning'], { body, ...options });
  }
}
