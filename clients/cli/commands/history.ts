import { MusterError } from '../../../shared/errors.js';
import type { MusterClient, TaughtRun, TaughtRunEdit } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { readPlanFile } from '../input/plan-file.js';
import {
  describeRoughCost,
  describeDuration,
  describeEstimate,
  describeSuggestions,
} from '../output/estimate.js';
import { columns, count, shorten, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { report, reportList } from './report.js';

interface EstimateFlags extends ClientFlags {
  readonly maxParallel?: number;
  readonly checked?: boolean;
}

export function estimate(host: Host, flags: EstimateFlags, path: string): Promise<number> {
  const request = { ...readPlanFile(path), max_parallel: flags.maxParallel, checked: flags.checked };
  return report(host, flags, (client) => client.estimatePlan(request), describeEstimate);
}

const marksOf = ({ pinned, edited }: TaughtRun): string =>
  [pinned && 'pinned', edited && 'edited'].filter(Boolean).join(', ');

export function list(host: Host, flags: ClientFlags & { readonly limit: number }): Promise<number> {
  return reportList(host, flags, (client) => take(flags.limit, (page) => client.iterateHistory(page)), {
    headings: ['TASK', 'STATUS', 'FINISHED', 'GOAL', ''],
    rowOf: (run) => [
      run.task_id,
      run.status,
      toSeconds(run.finished_at),
      shorten(run.goal, 60),
      marksOf(run),
    ],
    ifEmpty: 'There is no history. It is kept of tasks that run after: muster learning on',
  });
}

function describeRun(run: TaughtRun): string {
  const facts = columns([
    ['Task', run.task_id],
    ['Goal', run.goal],
    ['Status', [run.status, marksOf(run)].filter(Boolean).join(', ')],
  ]);
  const table = columns([
    ['SUBTASK', 'AGENT', 'SKILL', 'TIME', 'COST', 'OUTCOME', 'WHY', 'INSTRUCTIONS'],
    ...run.subtasks.map(({ id, agent, skill, seconds, cost_usd, outcome, why, instructions }) => [
      ...[id, agent, skill ?? '', describeDuration(seconds), describeRoughCost(cost_usd)],
      ...[outcome, why, instructions],
    ]),
  ]);
  return [...facts, '', ...table].join('\n');
}

export const show = (host: Host, flags: ClientFlags, taskId: string): Promise<number> =>
  report(host, flags, (client) => client.getHistory(taskId), describeRun);

const change = (host: Host, flags: ClientFlags, taskId: string, body: TaughtRunEdit): Promise<number> =>
  report(host, flags, (client) => client.editHistory(taskId, body), describeRun);

type EditFlags = ClientFlags &
  Pick<TaughtRunEdit, 'goal'> &
  Omit<NonNullable<TaughtRunEdit['subtasks']>[number], 'id'>;

export function edit(host: Host, flags: EditFlags, taskId: string, id?: string): Promise<number> {
  const { goal, outcome, seconds, agent } = flags;
  const isCorrection = outcome !== undefined || seconds !== undefined;
  if (isCorrection !== (id !== undefined) || (!isCorrection && goal === undefined))
    throw new MusterError('invalid_input', 'Give --goal, or a subtask with --outcome or --seconds.');
  return change(host, flags, taskId, {
    goal,
    subtasks: id === undefined ? [] : [{ id, agent, outcome, seconds }],
  });
}

export const pin = (host: Host, flags: ClientFlags, taskId: string): Promise<number> =>
  change(host, flags, taskId, { pinned: true });

export const unpin = (host: Host, flags: ClientFlags, taskId: string): Promise<number> =>
  change(host, flags, taskId, { pinned: false });

export const remove = (host: Host, flags: ClientFlags, taskId: string): Promise<number> =>
  report(
    host,
    flags,
    (client) => client.deleteHistory(taskId),
    ({ id }) => `Forgot what ${id} taught.`,
  );

async function clearAll(client: MusterClient): Promise<{ deleted: number }> {
  for (let total = 0; ;) {
    const { deleted, more } = await client.clearHistory();
    total += deleted;
    if (!more) return { deleted: total };
  }
}

export const clear = (host: Host, flags: ClientFlags): Promise<number> =>
  report(host, flags, clearAll, ({ deleted }) => `Forgot ${count(deleted, 'run')}.`);

export const suggestions = (host: Host, flags: ClientFlags, taskId: string): Promise<number> =>
  report(
    host,
    flags,
    async (client) => (await client.listSuggestions(taskId)).items,
    (items) => describeSuggestions(items).join('\n') || 'History suggests nothing for this plan.',
  );

export const dismiss = (host: Host, flags: ClientFlags, id: string): Promise<number> =>
  report(
    host,
    flags,
    (client) => client.dismissSuggestion(id),
    () => 'It will not be suggested again.',
  );
