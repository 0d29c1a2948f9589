import { Duration } from 'aws-cdk-lib';
import { MathExpression, type IMetric } from 'aws-cdk-lib/aws-cloudwatch';
import { ROLES } from '../../shared/domain/roles.js';
import type { FunctionName } from '../../shared/topology.js';
import { byName } from '../names.js';
import { counted, MINUTE, queueAge, streamAge, type Watched } from './watched.js';

export interface AlarmSpec {
  readonly meaning: string;
  readonly metric: IMetric;
  /** The alarm begins once the metric has been at or above this for `periods` in a row. */
  readonly threshold: number;
  /** @default 1 */
  readonly periods?: number;
}

const FIVE_MINUTES = Duration.minutes(5);
const HOUR = Duration.hours(1);

function combined(
  operation: 'MAX' | 'SUM',
  usingMetrics: Record<string, IMetric>,
  period: Duration,
): IMetric {
  const expression = `${operation}([${Object.keys(usingMetrics).join(', ')}])`;
  return new MathExpression({ expression, usingMetrics, period });
}

/** Each name is a heading in `docs/runbook.md`. Every metric that an alarm reads is billed, so they are few. */
export function alarmsOn(watched: Watched, spendAlarmUsd: number): Record<string, AlarmSpec> {
  const { api, functions } = watched;
  const errorsOf = (name: FunctionName, period: Duration): IMetric =>
    functions[name].lambda.metricErrors({ period });
  const throttles = byName(['api', 'orchestrator'], (name) => functions[name].lambda.metricThrottles());
  const agentQueueAges = byName(ROLES, (role) => queueAge(watched, role));

  return {
    ApiErrors: {
      meaning: 'The API answered 5 or more requests with a 5xx in 5 minutes.',
      metric: api.metricServerError({ statistic: 'Sum', period: FIVE_MINUTES }),
      threshold: 5,
    },
    Throttled: {
      meaning: 'Lambda has been throttling the API or the orchestrator for 10 minutes.',
      metric: combined('SUM', throttles, FIVE_MINUTES),
      threshold: 1,
      periods: 2,
    },
    ReportsWaiting: {
      meaning: 'A report has waited over 2 minutes for the orchestrator.',
      metric: queueAge(watched, 'reports'),
      threshold: 120,
      periods: 3,
    },
    DispatchesWaiting: {
      meaning: "A dispatch has been on an agent's queue for over 30 minutes.",
      metric: combined('MAX', agentQueueAges, MINUTE),
      threshold: 1800,
    },
    DeadLetters: {
      meaning: 'A dispatch or a report failed every delivery.',
      metric: counted(watched, 'DeadLetters', FIVE_MINUTES),
      threshold: 1,
    },
    RelayBehind: {
      meaning: 'Events reach the bus over 5 minutes late.',
      metric: streamAge(watched),
      threshold: 300_000,
      periods: 3,
    },
    RelayFailing: {
      meaning: 'The relay failed 10 times in 5 minutes, so it may have set events aside.',
      metric: errorsOf('relay', FIVE_MINUTES),
      threshold: 10,
    },
    EventsUndelivered: {
      meaning: 'A subscriber failed every delivery of an event, which waits to be redriven.',
      metric: watched.undelivered.metricApproximateNumberOfMessagesVisible({ period: FIVE_MINUTES }),
      threshold: 1,
    },
    SweeperFailing: {
      meaning: 'Most sweeps fail, so lost work may not be recovered.',
      metric: errorsOf('sweeper', FIVE_MINUTES),
      threshold: 3,
    },
    JanitorFailing: {
      meaning: 'The janitor has failed three hours in a row, so data is kept beyond its retention.',
      metric: errorsOf('janitor', HOUR),
      threshold: 1,
      periods: 3,
    },
    ModelOutage: {
      meaning: "A model's circuit breaker has been tripping for 10 minutes.",
      metric: counted(watched, 'BreakerTrips', FIVE_MINUTES),
      threshold: 5,
      periods: 2,
    },
    HighSpend: {
      meaning: `Model fees reached ${spendAlarmUsd} dollars in an hour.`,
      metric: counted(watched, 'CostUsd', HOUR),
      threshold: spendAlarmUsd,
    },
  };
}
