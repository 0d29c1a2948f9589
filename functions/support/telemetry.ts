/** JSON logs and embedded metrics, both written to standard output. */
import { Logger as PowertoolsLogger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import type middy from '@middy/core';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { METRICS_NAMESPACE, type MetricName } from '../../shared/aws/metrics.js';
import type { Logger } from '../../shared/ports/index.js';

const serviceName = requiredVariable(VARIABLES.deployment);
const log = new PowertoolsLogger({ serviceName });
const metrics = new Metrics({ serviceName, namespace: METRICS_NAMESPACE });

export const logger: Logger = {
  info: (message, fields) => log.info(message, { ...fields }),
  error: (message, fields) => log.error(message, { ...fields }),
};

export function count(metric: MetricName, amount = 1): void {
  metrics.addMetric(metric, metric === 'CostUsd' ? MetricUnit.NoUnit : MetricUnit.Count, amount);
}

function publishMetrics(): void {
  if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
}

/** Puts the request's id on every log line, and publishes the invocation's metrics however it ends. */
export function telemetry<Event, Result>(): middy.MiddlewareObj<Event, Result> {
  return {
    before: ({ context }) => log.addContext(context),
    after: publishMetrics,
    onError({ error }) {
      logger.error('The invocation failed', { error });
      publishMetrics();
    },
  };
}
