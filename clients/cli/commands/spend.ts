/** What the project has spent, and what it may. */
import { MusterError } from '../../../shared/errors.js';
import type { ProjectBudget, ProjectBudgetRequest, SpendQuery } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { columns, count, describeCost, describeDollars, toSeconds } from '../output/format.js';
import { print, printJson, say } from '../output/terminal.js';

interface BudgetFlags extends ClientFlags {
  readonly maxTokens?: number;
  readonly maxUsd?: number;
  readonly period?: ProjectBudgetRequest['period'];
  readonly onExhausted?: ProjectBudgetRequest['on_exhausted'];
  readonly remove?: boolean;
}

export function spend(host: Host, flags: ClientFlags & SpendQuery): Promise<number> {
  const { by = 'day', from, to } = flags;
  return withConnection(host, flags, 'look', async ({ client }) => {
    const report = await client.getSpend({ by, from, to });
    const items =
      by === 'day' ? report.items : report.items.toSorted((a, b) => b.usage.cost_usd - a.usage.cost_usd);
    const rows = [...items, { key: 'total', usage: report.total }].map(({ key, usage }) => [
      key,
      ...[usage.calls, usage.input_tokens, usage.cached_input_tokens, usage.output_tokens].map((amount) =>
        amount.toLocaleString('en-US'),
      ),
      describeCost(usage),
    ]);
    if (flags.json) await printJson(report);
    else if (items.length === 0) say(`Nothing was spent from ${report.from} to ${report.to}.`);
    else {
      say(`From ${report.from} to ${report.to}, in UTC.`, 'dim');
      await print(
        columns([[by.toUpperCase(), 'CALLS', 'TOKENS IN', 'CACHED', 'TOKENS OUT', 'COST'], ...rows]).join(
          '\n',
        ),
      );
    }
    return EXIT.ok;
  });
}

export function projectBudget(host: Host, flags: BudgetFlags): Promise<number> {
  const isChange = flags.remove ?? flags.maxTokens ?? flags.maxUsd ?? flags.period ?? flags.onExhausted;
  return withConnection(host, flags, 'look', async ({ client }) => {
    let view = await client.getProjectBudget();
    if (isChange !== undefined) view = await client.setProjectBudget(changed(view, flags));
    await (flags.json ? printJson(view) : print(describeBudget(view)));
    return EXIT.ok;
  });
}

/** The API replaces the whole budget, and a flag changes only its own part. */
function changed({ budget }: ProjectBudget, flags: BudgetFlags): ProjectBudgetRequest {
  if (flags.remove) return { period: 'month' };
  const request = {
    max_tokens: flags.maxTokens ?? budget?.max_tokens,
    max_usd: flags.maxUsd ?? budget?.max_usd,
    period: flags.period ?? budget?.period ?? 'month',
    on_exhausted: flags.onExhausted ?? budget?.on_exhausted,
  };
  if (request.max_tokens ?? request.max_usd) return request;
  throw new MusterError('invalid_input', 'The project has no budget yet. Give --max-usd or --max-tokens.');
}

function describeBudget({ budget, spent, renews_at }: ProjectBudget): string {
  if (!budget || !spent) return 'The project has no budget. Each task still has its own.';
  const { max_tokens, max_usd, period, on_exhausted } = budget;
  const caps = [max_usd && describeDollars(max_usd), max_tokens && count(max_tokens, 'token')];
  return columns([
    ['Budget', `${caps.filter(Boolean).join(' and ')} a ${period}`],
    ['Spent', `${describeDollars(spent.cost_usd)}, ${count(spent.tokens, 'token')}`],
    ['Renews', toSeconds(renews_at ?? '')],
    ['When spent', on_exhausted === 'block' ? 'tasks wait for a person' : 'tasks fail'],
  ]).join('\n');
}
