import { Duration } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { Dashboard, GraphWidget, Metric, type IMetric } from 'aws-cdk-lib/aws-cloudwatch';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { METRICS_DIMENSION, METRICS_NAMESPACE, type MetricName } from '../shared/aws/metrics.js';
import { ROLES } from '../shared/domain/roles.js';
import type { QueueName } from '../shared/topology.js';
import type { BundleName } from './bundles.js';
import type { MusterFunction } from './muster-function.js';

const period = Duration.minutes(1);

export interface MusterDashboardProps {
  /** The dimension under which this deployment's functions emit their metrics. */
  readonly deployment: string;
  readonly api: HttpApi;
  readonly functions: Readonly<Record<BundleName, MusterFunction>>;
  readonly queues: Readonly<Record<QueueName, Queue>>;
}

function graph(title: string, left: IMetric[], right: IMetric[] = []): GraphWidget {
  return new GraphWidget({ title, left, right, width: 8, period });
}

export class MusterDashboard extends Construct {
  constructor(scope: Construct, id: string, { deployment, api, functions, queues }: MusterDashboardProps) {
    super(scope, id);
    const dimensionsMap = { [METRICS_DIMENSION]: deployment };
    const sums = (...names: MetricName[]): Metric[] =>
      names.map(
        (metricName) =>
          new Metric({ namespace: METRICS_NAMESPACE, metricName, dimensionsMap, statistic: 'Sum', period }),
      );
    const perFunction = (metric: (lambda: LambdaFunction) => Metric): Metric[] =>
      Object.entries(functions).map(([label, { lambda }]) => metric(lambda).with({ label, period }));
    const queueAges = Object.entries(queues).map(([label, queue]) =>
      queue.metricApproximateAgeOfOldestMessage({ label, period }),
    );
    const agentDurations = ROLES.map((label) =>
      functions[label].lambda.metricDuration({ label, statistic: 'p95', period }),
    );

    new Dashboard(this, 'Dashboard', {
      widgets: [
        [
          graph('Tasks', sums('TasksCreated', 'TasksCompleted', 'TasksFailed')),
          graph('Subtasks', sums('SubtasksCompleted', 'SubtasksRetried')),
          graph('Packages and escalations', sums('PackagesReleased', 'EscalationsOpened')),
        ],
        [
          graph('Tokens and dollars', sums('InputTokens', 'OutputTokens'), sums('CostUsd')),
          graph('Time per invocation, p95', agentDurations),
          graph('API', [
            api.metricCount({ period }),
            api.metricClientError({ period }),
            api.metricServerError({ period }),
          ]),
        ],
        [
          graph('Age of the oldest message', queueAges),
          graph('Age of the ledger stream', [
            functions.relay.lambda.metric('IteratorAge', { statistic: 'Maximum', period }),
          ]),
          graph('Failed deliveries', sums('FailedDeliveries', 'DeadLetters')),
        ],
        [
          graph(
            'Function errors',
            perFunction((lambda) => lambda.metricErrors()),
          ),
          graph(
            'Function throttles',
            perFunction((lambda) => lambda.metricThrottles()),
          ),
          graph(
            'Running at once',
            perFunction((lambda) => lambda.metric('ConcurrentExecutions', { statistic: 'Maximum' })),
          ),
        ],
      ],
    });
  }
}
