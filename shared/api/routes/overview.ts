import { keys } from '../../core/keys.js';
import { decodeRecord } from '../../core/versions.js';
import { glanceAt } from '../../diagnostics/deployment.js';
import { NANO_PER_USD } from '../../domain/usage.js';
import { outageOf, slotsOf, type Health } from '../../execution/endpoints/health.js';
import { examineLearning } from '../../learning/diagnosis.js';
import { readSeries } from '../../statistics/series.js';
import { percentileMs, sumOf, type Tally } from '../../statistics/tally.js';
import { route, type Route } from '../route.js';
import {
  statisticsQuerySchema,
  statisticsSchema,
  statusSchema,
  type Breaker,
  type Figures,
} from '../schemas/overview.js';

const timeOf = (timeMs: number): string => new Date(timeMs).toISOString();

function figuresOf(tally: Tally): Figures {
  return {
    tasks_started: tally.tasks_started ?? 0,
    tasks_completed: tally.tasks_completed ?? 0,
    tasks_failed: tally.tasks_failed ?? 0,
    subtasks_completed: tally.subtasks_completed ?? 0,
    subtasks_failed: tally.subtasks_failed ?? 0,
    latency_p50_ms: percentileMs(tally, 0.5),
    latency_p95_ms: percentileMs(tally, 0.95),
    input_tokens: tally.input_tokens ?? 0,
    output_tokens: tally.output_tokens ?? 0,
    cost_usd: (tally.cost_nano_usd ?? 0) / NANO_PER_USD,
    unpriced_calls: tally.unpriced_calls ?? 0,
    sandbox_runs: tally.sandbox_runs ?? 0,
    sandbox_seconds: (tally.sandbox_ms ?? 0) / 1_000,
  };
}

function breakerOf(model: string, health: Health, nowMs: number): Breaker {
  const worked_at = health.worked_ms === null ? null : timeOf(health.worked_ms);
  const closed: Breaker = { model, state: 'closed', since: null, reason: null, slots: null, worked_at };
  const outage = outageOf(health, nowMs);
  if (outage) return { ...closed, state: 'open', since: timeOf(outage.since_ms), reason: outage.error };
  const slots = slotsOf(health, nowMs);
  if (!health.limit || slots === Infinity) return closed;
  const reason = 'The provider is limiting its rate.';
  return { ...closed, state: 'throttled', since: timeOf(health.limit.since_ms), reason, slots };
}

export const overviewRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/statistics',
    name: 'getStatistics',
    summary: "Read the project's throughput, latency, spend and sandbox use over time",
    query: statisticsQuerySchema,
    response: statisticsSchema,
    async handle({ query }, { ports: { records, clock }, tasks: { log }, project }) {
      const nowMs = clock.now();
      const { bucketMs, buckets } = await readSeries({ records, log, project }, query.hours, nowMs);
      return {
        from: timeOf(buckets[0]?.atMs ?? nowMs),
        to: timeOf(nowMs),
        bucket_seconds: bucketMs / 1_000,
        total: figuresOf(sumOf(buckets.map(({ tally }) => tally))),
        buckets: buckets.map(({ atMs, tally }) => ({ at: timeOf(atMs), ...figuresOf(tally) })),
      };
    },
  }),
  route({
    method: 'get',
    path: '/status',
    name: 'getStatus',
    summary: "Read the deployment's health and the models' breakers. It writes and starts nothing",
    response: statusSchema,
    async handle(_, caller) {
      const { records, clock } = caller.ports;
      const [checks, rows] = await Promise.all([
        glanceAt(caller),
        records.query(keys.endpoints(caller.project)),
      ]);
      const breakers = rows.map(({ sort, body }) =>
        breakerOf(sort, decodeRecord(body) as Health, clock.now()),
      );
      return { checks: [...checks, ...(await examineLearning(caller.ports, caller.project))], breakers };
    },
  }),
];
