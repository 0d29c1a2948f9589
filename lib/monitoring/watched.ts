import { Duration } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { Metric } from 'aws-cdk-lib/aws-cloudwatch';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { METRICS_DIMENSION, METRICS_NAMESPACE } from '../../shared/aws/metrics.js';
import type { MetricName } from '../../shared/telemetry/metrics.js';
import type { QueueName } from '../../shared/topology.js';
import type { BundleName } from '../bundles.js';
import type { MusterFunction } from '../muster-function.js';

/** What the dashboard and the alarms look at. */
export interface Watched {
  /** The dimension under which this deployment's functions emit their metrics. */
  readonly deployment: string;
  readonly api: HttpApi;
  readonly functions: Readonly<Record<BundleName, MusterFunction>>;
  readonly queues: Readonly<Record<QueueName, Queue>>;
  readonly undelivered: Queue;
}

export const MINUTE = Duration.minutes(1);

/** The sum of one of the catalogue's metrics. */
export function counted({ deployment }: Watched, metricName: MetricName, period = MINUTE): Metric {
  const dimensionsMap = { [METRICS_DIMENSION]: deployment };
  return new Metric({ namespace: METRICS_NAMESPACE, metricName, dimensionsMap, statistic: 'Sum', period });
}

/** In seconds. A message counts until it is deleted, and so for as long as its agent runs. */
export function queueAge({ queues }: Watched, name: QueueName): Metric {
  return queues[name].metricApproximateAgeOfOldestMessage({ period: MINUTE });
}

/** In milliseconds. */
export function streamAge({ functions }: Watched): Metric {
  return functions.relay.lambda.metric('IteratorAge', { statistic: 'Maximum', period: MINUTE });
}
