import { columns, count, shorten } from '../output/format.js';
import type { Attempt, Contestant } from './attempt.js';
import type { Journal } from './journal.js';
import type { Half } from './problem-file.js';
import type { Problem } from './problem.js';

export const OUTCOMES = { solved: 'Solved', wrong: 'Released but wrong', held_back: 'Held back' } as const;
const HEADINGS: Readonly<Record<Contestant, string>> = { plain: 'One plain call', team: 'The team' };

/** What makes two runs' results comparable. */
export interface Conditions {
  readonly problems_sha256: string;
  readonly tests_given: boolean;
  readonly models: Readonly<Record<string, string>>;
  readonly max_tokens: number;
  readonly timeout_seconds: number;
}

export interface Totals extends Readonly<Record<Attempt['outcome'], number>> {
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly seconds: number;
}

export interface Report extends Conditions {
  readonly file: string;
  readonly half: Half | null;
  readonly chosen: number;
  /** Only problems that every contestant finished are counted, so that the columns can be compared. */
  readonly finished: number;
  readonly totals: Partial<Record<Contestant, Totals>>;
  readonly attempts: readonly Attempt[];
}

function totalsOf(attempts: readonly Attempt[]): Totals {
  const sum = (of: (attempt: Attempt) => number | boolean): number =>
    attempts.reduce((total, attempt) => total + Number(of(attempt)), 0);
  return {
    solved: sum(({ outcome }) => outcome === 'solved'),
    wrong: sum(({ outcome }) => outcome === 'wrong'),
    held_back: sum(({ outcome }) => outcome === 'held_back'),
    input_tokens: sum((attempt) => attempt.input_tokens),
    output_tokens: sum((attempt) => attempt.output_tokens),
    seconds: Math.round(sum((attempt) => attempt.seconds) * 10) / 10,
  };
}

export function tally(
  journal: Journal<Attempt>,
  problems: readonly Problem[],
  contestants: readonly Contestant[],
): Pick<Report, 'chosen' | 'finished' | 'totals' | 'attempts'> {
  const finished = problems
    .map(({ assignment }) => contestants.flatMap((name) => journal.find(assignment.id, name) ?? []))
    .filter(({ length }) => length === contestants.length);
  const attempts = finished.flat();
  const totals = contestants.map(
    (name) => [name, totalsOf(attempts.filter(({ contestant }) => contestant === name))] as const,
  );
  return { chosen: problems.length, finished: finished.length, totals: Object.fromEntries(totals), attempts };
}

function summaryRows({ totals, finished }: Report): string[][] {
  const row = (label: string, cell: (totals: Totals) => string): string[] => [
    label,
    ...Object.values(totals).map(cell),
  ];
  const share = (amount: number): string => `${amount} (${Math.round((100 * amount) / (finished || 1))}%)`;
  return [
    ['', ...Object.keys(totals).map((name) => HEADINGS[name as Contestant])],
    row(OUTCOMES.solved, ({ solved }) => share(solved)),
    row(OUTCOMES.wrong, ({ wrong }) => share(wrong)),
    row(OUTCOMES.held_back, ({ held_back }) => share(held_back)),
    row('Tokens', ({ input_tokens, output_tokens }) =>
      (input_tokens + output_tokens).toLocaleString('en-US'),
    ),
    row('Time', ({ seconds }) => `${seconds.toLocaleString('en-US')} s`),
  ];
}

function describeRun({ file, half, chosen, finished, models, tests_given }: Report): string {
  const part = half ? `the ${half} half of ${file}` : file;
  const names = [...new Set(Object.values(models))].join(', ');
  return `${finished} of ${count(chosen, 'problem')} from ${part}, on ${names}, with the tests ${tests_given ? 'given as checks' : 'hidden'}.`;
}

export function asText(report: Report): string {
  return [describeRun(report), '', ...columns(summaryRows(report))].join('\n');
}

/** Ids and reasons come from files and models, and must not become links, markup or further cells. */
const escape = (text: string): string => shorten(text, 300).replace(/[\\`*_[\]<>|&~]/g, '\\$&');

function table([headings = [], ...rows]: readonly (readonly string[])[]): string {
  return [headings, headings.map(() => '---'), ...rows]
    .map((row) => `| ${row.map(escape).join(' | ')} |`)
    .join('\n');
}

export function asMarkdown(report: Report): string {
  const attempts = report.attempts.map(
    ({ id, contestant, outcome, input_tokens, output_tokens, seconds, task_id, detail }) => [
      id,
      contestant,
      OUTCOMES[outcome],
      String(input_tokens + output_tokens),
      seconds.toFixed(1),
      task_id ?? '',
      detail,
    ],
  );
  const headings = ['Problem', 'By', 'Outcome', 'Tokens', 'Seconds', 'Task', 'Detail'];
  return `# Evaluation\n\n${escape(describeRun(report))}\n\n${table(summaryRows(report))}\n\n## Attempts\n\n${table([headings, ...attempts])}\n`;
}
