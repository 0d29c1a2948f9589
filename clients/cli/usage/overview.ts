/** The commands about the whole project: how it is doing, what it spends, and what it is waiting for. */
import { Option } from 'commander';
import { date, dollars, integer } from '../input/flags.js';
import { limitFlag, withExamples, type Define, type Definer } from './define.js';
import { withFollowFlags } from './steering.js';

const load = {
  escalations: () => import('../commands/escalations.js'),
  spend: () => import('../commands/spend.js'),
  status: () => import('../commands/status.js'),
  steer: () => import('../commands/steer.js'),
};

export function defineOverview(define: Define): void {
  withExamples(
    define(
      'status',
      'show who you are, health and recent figures',
      async () => (await load.status()).status,
    ).option('--hours <n>', 'how far back the figures go', integer(1, 720), 24),
    'muster status',
    'muster status --hours 168 --json',
  );
  withExamples(
    define('spend', "add up the project's tokens and cost", async () => (await load.spend()).spend)
      .addOption(
        new Option('--by <what>', 'one row for each')
          .choices(['day', 'task', 'agent', 'model'])
          .default('day'),
      )
      .option('--from <date>', 'the first day (default: the first of the month)', date)
      .option('--to <date>', 'the last day (default: today, in UTC)', date),
    'muster spend --by model',
    'muster spend --by task --from 2030-01-01 --to 2030-01-31',
  );
}

export function defineProjectBudget(define: Define): void {
  withExamples(
    define(
      'project-budget',
      "show or set the cap on all tasks' spend",
      async () => (await load.spend()).projectBudget,
    )
      .option('--max-usd <dollars>', 'at most this many dollars in a period', dollars)
      .option('--max-tokens <n>', 'at most this many tokens in a period', integer(1))
      .addOption(new Option('--period <period>', 'in UTC; at first a month').choices(['day', 'month']))
      .addOption(
        new Option('--on-exhausted <action>', 'ask a person, or fail the task').choices(['block', 'abort']),
      )
      .addOption(
        new Option('--remove', 'have no cap').conflicts(['maxUsd', 'maxTokens', 'period', 'onExhausted']),
      ),
    'muster project-budget',
    'muster project-budget --max-usd 20 --period day',
  );
}

export function defineEscalations({ group }: Definer): void {
  const { defineClient } = group('escalations', 'list, read and dismiss open questions');
  const handler = (name: 'list' | 'show' | 'acknowledge') => async () => (await load.escalations())[name];
  const statuses = ['open', 'resolved', 'dismissed', 'closed', 'all'];

  withExamples(
    defineClient('list', 'list them, newest first', handler('list'))
      .addOption(
        new Option('--status <status>', 'only those with this status').choices(statuses).default('open'),
      )
      .option(...limitFlag(50)),
    'muster escalations list',
    'muster escalations list --status all --json',
  );
  withExamples(
    defineClient('show <escalation>', 'print a whole question, and how to answer it', handler('show')),
    'muster escalations show ESCALATION',
  );
  withExamples(
    defineClient('acknowledge <escalation>', 'mark one as seen; it stays open', handler('acknowledge')),
    'muster escalations acknowledge ESCALATION',
  );
  withExamples(
    withFollowFlags(
      defineClient(
        'dismiss <escalation>',
        'give no answer: an agent goes on, and other work that waited fails',
        async () => (await load.steer()).dismiss,
      ),
    ),
    'muster escalations dismiss ESCALATION',
  );
}
