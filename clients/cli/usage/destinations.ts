import { Option } from 'commander';
import { integer, text } from '../input/flags.js';
import { limitFlag, withExamples, type Define, type Definer } from './define.js';

type Shared = 'list' | 'show' | 'change' | 'enable' | 'disable' | 'test' | 'log' | 'replay' | 'remove';

const commands = () => import('../commands/destinations.js');
const webhooks = () => import('../commands/webhooks.js');
const channels = () => import('../commands/notifications.js');

const types = (value: string): string[] =>
  text(value)
    .split(',')
    .map((type) => type.trim());
const EVENTS = ['--events <types>', 'the events to send, between commas (default: all)', types] as const;
const DESCRIPTION = ['--description <text>', 'a note on what it is for'] as const;

function defineShared(defineClient: Define, group: 'webhooks' | 'notifications'): void {
  const isWebhook = group === 'webhooks';
  const id = isWebhook ? 'wh_0mjl3k2a19f04c7b1e2' : 'ch_0mjl3k2a19f04c7b1e2';
  const define = (usage: string, summary: string, name: Shared, ...examples: string[]) =>
    withExamples(
      defineClient(
        usage,
        summary,
        async () => (await commands()).commandsFor((await (isWebhook ? webhooks() : channels())).kind)[name],
      ),
      ...examples.map((example) => `muster ${group} ${example}`),
    );

  define('list', 'list them, and how each is doing', 'list', 'list');
  define('show <id> [delivery]', 'show one, or a delivery with its body and attempts', 'show', `show ${id}`);
  const change = define(
    'change <id>',
    'change what it is sent',
    'change',
    `change ${id} --events task.failed`,
  )
    .option('--events <types>', 'the events to send, between commas', types)
    .option(...DESCRIPTION);
  if (isWebhook) change.option('--url <url>', 'where to send them', text);
  define('test <id>', 'send a test, and wait for the result', 'test', `test ${id}`);
  define('log <id>', 'list its deliveries, newest first', 'log', `log ${id} --status failed`)
    .addOption(new Option('--status <status>', 'only these').choices(['pending', 'delivered', 'failed']))
    .option(...limitFlag(20));
  define('replay <id> [delivery]', 'send one delivery again, or all that failed', 'replay', `replay ${id}`);
  define('disable <id>', 'send it nothing until it is enabled', 'disable', `disable ${id}`);
  define('enable <id>', 'send to it again', 'enable', `enable ${id}`);
  define('delete <id>', 'delete it, with its log', 'remove', `delete ${id}`);
}

export function defineWebhooks({ group }: Definer): void {
  const { defineClient } = group('webhooks', 'send signed events to your own services');
  withExamples(
    defineClient('add <url>', 'add one, and print its secret', async () => (await webhooks()).add)
      .option(...EVENTS)
      .option(...DESCRIPTION),
    'muster webhooks add https://example.com/hooks/muster --events "task.completed,escalation.*"',
  );
  defineShared(defineClient, 'webhooks');
  withExamples(
    defineClient(
      'rotate <id>',
      'print a new secret; for a while, both sign',
      async () => (await webhooks()).rotate,
    ).option('--overlap-hours <n>', 'how long the old one goes on signing', integer(0, 168), 24),
    'muster webhooks rotate wh_0mjl3k2a19f04c7b1e2 --overlap-hours 1',
  );
}

export function defineNotifications({ group }: Definer): void {
  const { defineClient } = group('notifications', 'tell people in Slack or by email');
  withExamples(
    defineClient('add', 'add a channel, and test it', async () => (await channels()).add)
      .option('--slack <secret>', "the name of the secret that holds a Slack webhook's URL", text)
      .addOption(new Option('--email <address>', 'an address to mail').argParser(text).conflicts('slack'))
      .option(...EVENTS)
      .option(...DESCRIPTION),
    'muster notifications add --slack INTEGRATION_SLACK_URL',
    'muster notifications add --email team@example.com --events escalation.opened,task.failed',
  );
  defineShared(defineClient, 'notifications');
}
