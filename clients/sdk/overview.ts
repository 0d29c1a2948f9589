import type {
  Breaker,
  Figures,
  Statistics,
  StatisticsQuery,
  Status,
} from '../../shared/api/schemas/overview.js';
import { Methods } from './methods.js';
import type { RequestOptions } from './transport.js';

export type { Breaker, Figures, Statistics, StatisticsQuery, Status };

/** How the project is doing. Both are light enough to poll. */
export class OverviewMethods extends Methods {
  /** Throughput, latency, spend and sandbox use, in buckets that widen with `hours`. */
  getStatistics(query?: StatisticsQuery, options?: RequestOptions): Promise<Statistics> {
    return this.transport.json('GET', ['statistics'], { query, ...options });
  }

  /** The deployment's health, and each model's breaker. */
  getStatus(options?: RequestOptions): Promise<Status> {
    return this.transport.json('GET', ['status'], { ...options });
  }
}
