/** The commands by which a person works with the agents. */
import { InvalidArgumentError } from 'commander';
import { integer, pastMoment, text } from '../input/flags.js';
import { limitFlag, withExamples, type Define, type Definer } from './define.js';

export function defineActivity(define: Define): void {
  withExamples(
    define(
      'activity',
      'list what all tasks have done, newest first',
      async () => (await import('../commands/activity.js')).activity,
    )
      .option('--task <task>', "only this task's", text)
      .option('--agent <name>', "only this agent's", text)
      .option('--type <types>', 'only these types or families, such as message,escalation', text)
      .option('--since <time>', 'only since a time, or in the last 30m, 12h or 7d', pastMoment)
      .option(...limitFlag(30)),
    'muster activity --since 2h --type escalation',
    'muster activity --task TASK --agent reviewer',
  );
}

function actionNumber(value: string): [number, number] {
  const [, turn, action] = /^(\d{1,3})\.(\d)$/.exec(value) ?? [];
  if (!turn) throw new InvalidArgumentError('Give the numbers of the turn and of its action, as in 2.1.');
  return [Number(turn), Number(action)];
}

export function defineChat(define: Define): void {
  withExamples(
    define(
      'chat <task> [message]',
      'talk with the coordinator about a task',
      async () => (await import('../commands/chat.js')).chat,
    ).option('--confirm <turn.action>', 'do what the coordinator proposed', actionNumber),
    'muster chat TASK "Why did the tests fail?"',
    'muster chat TASK --confirm 2.1',
  );
}

export function defineContext({ group }: Definer): void {
  const { defineClient } = group('context', 'read and write the values that agents share');
  const define = (usage: string, summary: string, name: 'list' | 'get' | 'set' | 'remove') =>
    defineClient(usage, summary, async () => (await import('../commands/context.js'))[name]).option(
      '--task <task>',
      "this task's context, in place of the project's",
      text,
    );
  const ifVersion = [
    '--if-version <n>',
    'only if the key is at this version (0: only if it is new)',
    integer(0),
  ] as const;

  withExamples(define('list', 'list the keys', 'list'), 'muster context list --task TASK');
  withExamples(define('get <key>', 'print a value', 'get'), 'muster context get style-guide');
  withExamples(
    define('set <key> <value>', 'write a value', 'set').option(...ifVersion),
    'muster context set database "Postgres 16" --if-version 0',
  );
  withExamples(
    define('delete <key>', 'delete a key', 'remove').option(...ifVersion),
    'muster context delete database',
  );
}
