import { Wallet } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ProjectBudget } from '../../../sdk/index.js';
import { REFRESH_MS, useRead } from '../../api/queries.js';
import { DialogAction } from '../../ui/action.js';
import { Meter } from '../../ui/facts.js';
import { Field, Options, textIn } from '../../ui/field.js';
import { compact, dollars } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Card } from '../../ui/page.js';
import { Ago } from '../../ui/time.js';
import { BudgetFields, budgetIn } from '../tasks/budget-fields.js';

type Period = Pick<NonNullable<ProjectBudget['budget']>, 'max_tokens' | 'max_usd' | 'period'>;

export function PeriodFields({ now }: { now: Period | null }): ReactNode {
  return (
    <>
      <BudgetFields now={now} noTokens="No cap" />
      <Field label="In each">
        <select name="period" defaultValue={now?.period ?? 'month'}>
          <Options of={['day', 'month']} />
        </select>
      </Field>
    </>
  );
}

export function periodIn(form: FormData): Period {
  const { max_tokens = null, max_usd } = budgetIn(form);
  return { max_tokens, max_usd, period: textIn(form, 'period') === 'day' ? 'day' : 'month' };
}

export function PeriodMeters({
  budget,
  spent,
  renews_at,
}: Omit<ProjectBudget, 'budget'> & { budget: Period | null }): ReactNode {
  if (!budget || !spent)
    return <p className="muted">There is no cap on all tasks together. Each still has its own.</p>;
  const { max_usd, max_tokens, period } = budget;
  return (
    <>
      {max_usd !== null && (
        <div>
          <Meter warns share={spent.cost_usd / max_usd}>
            {dollars(spent.cost_usd)} of {dollars(max_usd)} a {period} spent
          </Meter>
        </div>
      )}
      {max_tokens !== null && (
        <div>
          <Meter warns share={spent.tokens / max_tokens}>
            {compact(spent.tokens)} of {compact(max_tokens)} tokens a {period} spent
          </Meter>
        </div>
      )}
      {renews_at && (
        <p className="muted small">
          Renews <Ago at={renews_at} />
        </p>
      )}
    </>
  );
}

export function BudgetCard(): ReactNode {
  const query = useRead(['budget'], (muster, options) => muster.getProjectBudget(options), {
    everyMs: REFRESH_MS.calm,
  });
  const now = query.data?.budget ?? null;
  const change = query.data && (
    <DialogAction
      icon={Wallet}
      needs="admin"
      title="Cap the project's spend"
      text="Leave both blank for no cap. Tasks that the old cap had stopped go on."
      fields={<PeriodFields now={now} />}
      submitLabel="Set the cap"
      submit={(muster, form) => muster.setProjectBudget({ ...now, ...periodIn(form) })}
    >
      Change the cap
    </DialogAction>
  );
  return (
    <Card title="Project budget" actions={change}>
      <Loaded query={query}>{(budget) => <PeriodMeters {...budget} />}</Loaded>
    </Card>
  );
}
