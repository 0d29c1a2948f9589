import type {
  FireRequest,
  ScheduleDeletion,
  ScheduleRequest,
  ScheduleView as Schedule,
} from '../../shared/api/schemas/schedule.js';
import type { FiringView as Firing } from '../../shared/triggers/schedule.js';
import { itemsOf, Methods, once, type CreateOptions } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page, PageQuery } from './types.js';

export type { FireRequest, Firing, Schedule, ScheduleDeletion, ScheduleRequest };

/** Schedules, which start tasks by cron or on events. */
export class ScheduleMethods extends Methods {
  /** One page of schedules, by name. */
  listSchedules(query?: PageQuery, options?: RequestOptions): Promise<Page<Schedule>> {
    return this.transport.json('GET', ['schedules'], { query, ...options });
  }

  iterateSchedules(query?: PageQuery, options?: RequestOptions): AsyncGenerator<Schedule> {
    return itemsOf((cursor) => this.listSchedules({ ...query, cursor }, options), query?.cursor);
  }

  getSchedule(name: string, options?: RequestOptions): Promise<Schedule> {
    return this.transport.json('GET', ['schedules', name], { ...options });
  }

  /** `body` is the fields, or a text of YAML or JSON. The schedule acts with this client's key from then on. */
  putSchedule(name: string, body: ScheduleRequest | string, options?: RequestOptions): Promise<Schedule> {
    return this.transport.json('PUT', ['schedules', name], { body, ...options });
  }

  deleteSchedule(name: string, options?: RequestOptions): Promise<ScheduleDeletion> {
    return this.transport.json('DELETE', ['schedules', name], { ...options });
  }

  pauseSchedule(name: string, options?: RequestOptions): Promise<Schedule> {
    return this.transport.json('POST', ['schedules', name, 'pause'], { ...options });
  }

  resumeSchedule(name: string, options?: RequestOptions): Promise<Schedule> {
    return this.transport.json('POST', ['schedules', name, 'resume'], { ...options });
  }

  /** Starts its task now, once, however often the request is sent. */
  fireSchedule(name: string, body: FireRequest = {}, options?: CreateOptions): Promise<Firing> {
    return this.transport.json('POST', ['schedules', name, 'fire'], { body, ...once(options) });
  }
}
