import type { ReactNode } from 'react';
import type { Statistics } from '../../../sdk/index.js';
import { Chart } from '../../ui/chart.js';
import { Figures } from '../../ui/facts.js';
import { compact, costOf, dollars, duration, number, tokensOf } from '../../ui/format.js';

const DAY_MS = 86_400_000;

export function Charts({ statistics: { from, to, total, buckets } }: { statistics: Statistics }): ReactNode {
  const spansDays = Date.parse(to) - Date.parse(from) > 2 * DAY_MS;
  const times = new Intl.DateTimeFormat(undefined, {
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    ...(spansDays && { month: 'short', day: 'numeric' }),
  });
  const common = {
    points: buckets,
    total,
    labelOf: (index: number) => times.format(Date.parse(buckets[index]?.at ?? to)),
  };
  // Where no model has a price, dollars would show a busy day as a free one.
  const isPriced = total.cost_usd > 0 || total.unpriced_calls === 0;
  return (
    <>
      <Figures
        of={{
          'Tasks started': number(total.tasks_started),
          Completed: number(total.tasks_completed),
          Failed: number(total.tasks_failed),
          Tokens: compact(tokensOf(total)),
          Cost: costOf(total),
          'Sandbox runs': number(total.sandbox_runs),
        }}
      />
      <div className="columns two">
        <Chart
          {...common}
          title="Throughput"
          isStacked
          format={compact}
          series={[
            { name: 'Subtasks completed', tone: 'info', value: (point) => point.subtasks_completed },
            { name: 'Failed', tone: 'bad', value: (point) => point.subtasks_failed },
          ]}
        />
        <Chart
          {...common}
          title="Latency of a subtask"
          format={duration}
          series={[
            { name: '95th percentile', tone: 'neutral', value: (point) => point.latency_p95_ms },
            { name: 'Median', tone: 'info', value: (point) => point.latency_p50_ms },
          ]}
        />
        <Chart
          {...common}
          title="Spend"
          format={isPriced ? dollars : compact}
          series={[
            {
              name: isPriced ? 'Cost' : 'Tokens',
              tone: 'info',
              value: (point) => (isPriced ? point.cost_usd : tokensOf(point)),
            },
          ]}
        />
        <Chart
          {...common}
          title="Sandbox use"
          format={duration}
          series={[{ name: 'Time in checks', tone: 'info', value: (point) => point.sandbox_seconds * 1_000 }]}
        />
      </div>
    </>
  );
}
