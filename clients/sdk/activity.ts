import type { Activity, ActivityQuery } from '../../shared/api/schemas/activity.js';
import { itemsOf, Methods } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page } from './types.js';

export type { Activity, ActivityQuery };

/** The work, mail and escalations of all the project's tasks, as one feed. */
export class ActivityMethods extends Methods {
  /** One page, newest first. With a filter it may be short, or empty, and still have a `next_cursor`. */
  listActivity(query?: ActivityQuery, options?: RequestOptions): Promise<Page<Activity>> {
    return this.transport.json('GET', ['activity'], { query, ...options });
  }

  iterateActivity(query?: ActivityQuery, options?: RequestOptions): AsyncGenerator<Activity> {
    return itemsOf((cursor) => this.listActivity({ ...query, cursor }, options), query?.cursor);
  }
}
