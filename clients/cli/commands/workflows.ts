/** What `muster workflows` does beyond what it shares with `muster agents`. */
import { basename, dirname, parse } from 'node:path';
import { readDefinitionFile } from '../../../shared/definitions/folder.js';
import { MusterError } from '../../../shared/errors.js';
import { MusterClientError, type DryRun, type Workflow } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import { sayProblems } from '../definitions/output.js';
import type { Host } from '../host.js';
import { inputsOf, type InputFlags } from '../input/workflow-inputs.js';
import { columns, count, shorten } from '../output/format.js';
import { describeRoughCost, describeDuration } from '../output/estimate.js';
import { report } from './report.js';

interface DryRunFlags extends ClientFlags, InputFlags {
  readonly maxParallel?: number;
  readonly checked?: boolean;
}

const UNPRICED = 'price unknown';

function describeInputs({ name, description = '', inputs }: Workflow): string {
  const rows = inputs.map(
    ({ name: input, type, required, choices, default: fallback, description: meaning = '' }) => [
      input,
      choices?.join('|') ?? type,
      required ? 'required' : shorten(JSON.stringify(fallback ?? null), 50),
      meaning,
    ],
  );
  const needed = inputs.filter(({ required }) => required).map((input) => ` --input ${input.name}=...`);
  const table =
    rows.length > 0 ? columns([['INPUT', 'TYPE', 'DEFAULT', 'MEANING'], ...rows]) : ['It takes no inputs.'];
  return [
    ...(description ? [shorten(description, 1_000), ''] : []),
    ...table,
    '',
    `muster run --workflow ${name}${needed.join('')}`,
  ].join('\n');
}

export const inputs = (host: Host, flags: ClientFlags, name: string): Promise<number> =>
  report(host, flags, (client) => client.getWorkflow(name), describeInputs);

export const save = (
  host: Host,
  flags: ClientFlags & { description?: string },
  task_id: string,
  name: string,
): Promise<number> =>
  report(
    host,
    flags,
    (client) => client.saveWorkflow(name, { task_id, description: flags.description }),
    ({ version, subtasks }) =>
      `Saved ${count(subtasks.length, 'subtask')} as "${name}", version ${version}. Run it with: muster run --workflow ${name}`,
  );

function describeDryRun({ goal, subtasks, estimate }: DryRun): string {
  const { seconds, tokens, cost_usd, gate, at_most, rests_on } = estimate;
  const parts = new Map(estimate.subtasks.map((part) => [part.id, part]));
  const figures = (part: { seconds: number; cost_usd: number | null } | undefined): string[] =>
    part?.seconds ? [describeDuration(part.seconds), describeRoughCost(part.cost_usd)] : ['', ''];
  const table = columns([
    ['SUBTASK', 'AGENT', 'AFTER', 'RUNS', 'TIME', 'COST', 'NOTE'],
    ...subtasks.map(({ id, kind, agent, depends_on, runs, note, instructions }) => [
      ...[id, kind === 'flow' ? '' : agent, shorten(depends_on.join(', '), 40), runs],
      ...figures(parts.get(id)),
      shorten(note ?? (kind === 'flow' ? instructions : ''), 70),
    ]),
    ...(gate ? [['(the gate)', 'reviewer', '', 'maybe', ...figures(gate)]] : []),
  ]);
  return [
    `Goal: ${shorten(goal, 200)}`,
    ...['', ...table, ''],
    `About ${describeDuration(seconds)}, ${count(Math.round(tokens), 'token')}, ${describeRoughCost(cost_usd) || UNPRICED}. ${rests_on}`,
    ...(at_most.tokens > Math.round(tokens)
      ? [
          `With every list and loop at its limit: ${count(at_most.subtasks, 'subtask')}, ${count(at_most.tokens, 'token')}, ${describeRoughCost(at_most.cost_usd) || UNPRICED}.`,
        ]
      : []),
  ].join('\n');
}

/** A name has no dot, so whatever has one is a file. */
export function dryRun(host: Host, flags: DryRunFlags, target: string): Promise<number> {
  const isFile = target.includes('.');
  const [name = '', version] = isFile ? [parse(target).name] : target.split('@');
  const request = {
    source: isFile ? readDefinitionFile(dirname(target), basename(target)).text : undefined,
    version: version === undefined ? undefined : Number(version),
    inputs: inputsOf(flags),
    max_parallel: flags.maxParallel,
    checked: flags.checked,
  };
  return report(
    host,
    flags,
    (client) =>
      client.dryRunWorkflow(name, request).catch((cause: unknown) => {
        if (!(cause instanceof MusterClientError) || !cause.errors.some(({ line }) => line)) throw cause;
        sayProblems(
          cause.errors.map((problem) => ({ ...problem, file: target })),
          '',
        );
        throw new MusterError('invalid_input', 'Mend these, and try again.', { cause });
      }),
    describeDryRun,
  );
}
