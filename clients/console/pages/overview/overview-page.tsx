import type { ReactNode } from 'react';
import { REFRESH_MS, useRead } from '../../api/queries.js';
import { ChoiceFilter, useChoice } from '../../ui/filters.js';
import { Loaded } from '../../ui/loaded.js';
import { Page } from '../../ui/page.js';
import { BudgetCard } from './budget-card.js';
import { CacheCard } from './cache-card.js';
import { Charts } from './charts.js';
import { Health } from './health.js';
import { SpendCard } from './spend-card.js';

const PERIODS: Readonly<Record<string, string>> = { 1: 'Last hour', 168: 'Last 7 days', 720: 'Last 30 days' };

export function OverviewPage(): ReactNode {
  const hours = Number(useChoice('hours', Object.keys(PERIODS)) ?? 24);
  const statistics = useRead(
    ['statistics', hours],
    (muster, options) => muster.getStatistics({ hours }, options),
    {
      everyMs: hours > 24 ? REFRESH_MS.slow : REFRESH_MS.calm,
      keepsPrevious: true,
    },
  );
  const period = (
    <ChoiceFilter
      name="hours"
      label="Period"
      otherwise="Last 24 hours"
      choices={Object.keys(PERIODS)}
      describe={(key) => PERIODS[key] ?? key}
    />
  );
  return (
    <Page title="Overview" actions={period}>
      <Loaded query={statistics}>{(value) => <Charts statistics={value} />}</Loaded>
      <Health />
      <div className="columns two">
        <SpendCard />
        <BudgetCard />
      </div>
      <CacheCard />
    </Page>
  );
}
