import type { Estimate, Suggestion, Task } from '../../sdk/index.js';
import { columns, count, someOf } from './format.js';

export function describeDuration(seconds: number | null): string {
  if (seconds === null) return '';
  if (seconds < 90) return `${Number(seconds.toPrecision(2))} s`;
  return seconds < 5_400 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3_600).toFixed(1))} h`;
}

export function describeRoughCost(usd: number | null): string {
  if (usd === null) return '';
  const digits =
    usd > 0 && usd < 0.1
      ? { maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `$${usd.toLocaleString('en-US', digits)}`;
}

/** Empty unless there is a prediction. */
export const describeTimeLeft = ({ seconds_to_finish }: Task): string =>
  seconds_to_finish === null ? '' : `about ${describeDuration(seconds_to_finish)} to go`;

export function describeRouting({ subtasks }: Task): string[] {
  return columns(
    subtasks.flatMap(({ id, routing }) =>
      routing ? [[id, `skill ${routing.skill}: ${routing.reason}`]] : [],
    ),
  );
}

export function describeSuggestions(suggestions: readonly Suggestion[]): string[] {
  return suggestions.flatMap(({ id, kind, subtask_id, dependency, evidence, saves_seconds, task_ids }) => [
    kind === 'missing_dependency'
      ? `"${subtask_id}" may need to depend on "${dependency}".`
      : `"${subtask_id}" may not need to wait for "${dependency}", which would save about ${describeDuration(saves_seconds)}.`,
    ...columns([
      [evidence],
      [`From ${someOf(task_ids, 3)}. To dismiss it: muster history dismiss ${id}`],
    ]).map((line) => `  ${line}`),
  ]);
}

export function describeEstimate({
  seconds,
  tokens,
  cost_usd,
  critical_path,
  rests_on,
  gate,
  subtasks,
  suggestions,
}: Estimate): string {
  const cells = (part: NonNullable<Estimate['gate']>): string[] => [
    describeDuration(part.seconds),
    part.tokens.toLocaleString('en-US'),
    describeRoughCost(part.cost_usd),
    part.basis === 'prior' ? 'prior' : `${part.basis}, n = ${part.samples}`,
  ];
  const table = columns([
    ['SUBTASK', 'AGENT', 'STARTS', 'TAKES', 'TOKENS', 'COST', 'BASIS'],
    ...subtasks.map((part) => [
      part.id,
      part.agent,
      describeDuration(part.starts_at_seconds),
      ...cells(part),
    ]),
    ...(gate ? [['(the gate)', '', describeDuration(seconds - gate.seconds), ...cells(gate)]] : []),
  ]);
  const facts = columns([
    ['Time', `about ${describeDuration(seconds)}`],
    ['Cost', `about ${count(tokens, 'token')}, ${describeRoughCost(cost_usd) || 'price unknown'}`],
    ['Critical path', critical_path.join(' -> ')],
    ['Rests on', rests_on],
  ]);
  return [table, facts, describeSuggestions(suggestions)]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
