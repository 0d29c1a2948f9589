/** The switch and the budget for learning, an agent's memory, and rating a task. */
import type { Learning, LearningRequest } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { columns, count, describeDollars, toSeconds } from '../output/format.js';
import { print, printJson, say } from '../output/terminal.js';
import { report, withClient } from './report.js';

type Switch = 'on' | 'off' | undefined;

interface LearningFlags extends ClientFlags {
  readonly maxTokens?: number;
  readonly maxUsd?: number;
  readonly period?: 'day' | 'month';
  readonly adviceTokens?: number;
  readonly reflection?: Switch;
  readonly exploration?: Switch;
}

const isOn = (word: Switch): boolean | undefined => word && word === 'on';
const wordFor = (setting: boolean): string => (setting ? 'on' : 'off');

/** A period that is left out stays, and so do the limits if both are. */
function budgetOf(
  { maxTokens, maxUsd, period }: LearningFlags,
  current: Learning['budget'],
): LearningRequest['budget'] {
  if ((maxTokens ?? maxUsd) === undefined) return period && { ...current, period };
  return { max_tokens: maxTokens, max_usd: maxUsd, period: period ?? current.period };
}

function describeLearning({ budget, spent, ...learning }: Learning): string {
  const limits = [
    budget.max_tokens && count(budget.max_tokens, 'token'),
    budget.max_usd && `$${budget.max_usd}`,
  ];
  const dollars = spent.cost_usd > 0 ? `, ${describeDollars(spent.cost_usd)}` : '';
  return columns([
    ['Learning', wordFor(learning.enabled)],
    [
      'Budget',
      `${limits.filter(Boolean).join(' and ')} a ${budget.period}, renewed at ${toSeconds(learning.renews_at)}`,
    ],
    ['Spent', count(spent.tokens, 'token') + dollars],
    ['Advice', `at most ${count(learning.advice_tokens, 'token')} in a prompt`],
    ['Reflection', wordFor(learning.reflection)],
    ['Exploration', wordFor(learning.exploration)],
  ]).join('\n');
}

export function learning(host: Host, flags: LearningFlags, word: Switch): Promise<number> {
  return withClient(host, flags, async (client) => {
    const before = await client.getLearning();
    const changes = {
      enabled: isOn(word),
      budget: budgetOf(flags, before.budget),
      advice_tokens: flags.adviceTokens,
      reflection: isOn(flags.reflection),
      exploration: isOn(flags.exploration),
    };
    const isChange = Object.values(changes).some((value) => value !== undefined);
    const after = isChange ? await client.setLearning(changes) : before;
    await (flags.json ? printJson(after) : print(describeLearning(after)));
    if (after.budget_spent)
      say(
        'The learning budget is spent, or too small for a call, so no model is called to learn. Raise it with --max-tokens or --max-usd.',
        'yellow',
      );
  });
}

export function memory(host: Host, flags: ClientFlags, agent: string): Promise<number> {
  return report(
    host,
    flags,
    (client) => client.exportMemory(agent),
    (exported) => exported.markdown,
  );
}

export function rate(
  host: Host,
  flags: ClientFlags & { readonly project?: boolean },
  taskId: string,
  score: number,
  comment?: string,
): Promise<number> {
  return withClient(host, flags, async (client) => {
    const task = await client.rateTask(taskId, { score, comment, scope: flags.project ? 'project' : 'key' });
    await (flags.json ? printJson(task) : print(`${task.id} is rated ${score} of 5.`));
    if (!task.teaches || !(await client.getLearning()).enabled)
      say(
        'It teaches nothing: learning is off, or was when the task began, or the task is practice.',
        'yellow',
      );
  });
}
