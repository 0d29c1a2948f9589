/** The commands for mail and locks. */
import { Option } from 'commander';
import { integer } from '../input/flags.js';
import type { Define } from './define.js';

const handler = (name: 'send' | 'mail' | 'locks') => async () => (await import('../commands/team.js'))[name];

export function defineTeam(define: Define): void {
  define('send <task> <to> <text>', 'write to a subtask, to "*" for all, or to a "#topic"', handler('send'))
    .addOption(new Option('--priority <priority>', 'higher is read first').choices(['low', 'normal', 'high']))
    .option('--reply-to <number>', "join this message's thread", integer(1));
  define('mail <task>', "list a task's mail", handler('mail')).option(
    '--thread <number>',
    'only this thread',
    integer(1),
  );
  define('locks', 'list the claims on paths that tasks hold or await', handler('locks'));
}
