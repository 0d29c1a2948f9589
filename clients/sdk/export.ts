import type { TrainingPage, TrainingQuery } from '../../shared/api/schemas/export.js';
import type { TrainingExample } from '../../shared/export/example.js';
import { itemsOf, Methods } from './methods.js';
import type { RequestOptions } from './transport.js';

export type { TrainingExample, TrainingPage, TrainingQuery };

/** The agents' conversations, as training data. */
export class ExportMethods extends Methods {
  /** One page. It may be short, or empty, and still have a `next_cursor`. */
  listTrainingExamples(query?: TrainingQuery, options?: RequestOptions): Promise<TrainingPage> {
    return this.transport.json('GET', ['training-examples'], { query, ...options });
  }

  iterateTrainingExamples(query?: TrainingQuery, options?: RequestOptions): AsyncGenerator<TrainingExample> {
    return itemsOf((cursor) => this.listTrainingExamples({ ...query, cursor }, options), query?.cursor);
  }
}
