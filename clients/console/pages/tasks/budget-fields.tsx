import type { ReactNode } from 'react';
import { DEFAULTS } from '../../../../shared/domain/limits.js';
import { Field, numberIn } from '../../ui/field.js';
import { number } from '../../ui/format.js';

interface Limit {
  readonly max_tokens: number | null;
  readonly max_usd: number | null;
}

export function BudgetFields({
  now,
  noTokens = number(DEFAULTS.maxTokens),
}: {
  now?: Limit | null;
  noTokens?: string;
}): ReactNode {
  return (
    <div className="columns">
      <Field label="Most tokens">
        <input
          name="max_tokens"
          type="number"
          min={1}
          defaultValue={now?.max_tokens ?? ''}
          placeholder={noTokens}
        />
      </Field>
      <Field label="Most dollars" hint="Needs a model with a known price.">
        <input
          name="max_usd"
          type="number"
          min={0}
          step="any"
          defaultValue={now?.max_usd ?? ''}
          placeholder="No cap"
        />
      </Field>
    </div>
  );
}

export function budgetIn(form: FormData): { max_tokens: number | undefined; max_usd: number | null } {
  return { max_tokens: numberIn(form, 'max_tokens'), max_usd: numberIn(form, 'max_usd') ?? null };
}
