/** The commands for mail and locks. */
import { Option } from 'commander';
import { integer } from '../input/flags.js';
import { withExamples, type Define } from './define.js';

const handler = (name: 'send' | 'mail' | 'locks') => async () => (await import('../commands/team.js'))[name];

export function defineTeam(define: Define): void {
  withExamples(
    define('send <task> <to> <text>', 'write to a subtask, a "#topic" or "*"', handler('send'))
      .addOption(
        new Option('--priority <priority>', 'higher is read first').choices(['low', 'normal', 'high']),
      )
      .option('--reply-to <number>', "join this message's thread", integer(1)),
    'muster send TASK write "Leave the schema alone."',
    'muster send TASK "*" "We target Node 22." --priority high',
  );
  withExamples(
    define('mail <task>', "list a task's mail", handler('mail')).option(
      '--thread <number>',
      'only this thread',
      integer(1),
    ),
    'muster mail TASK --thread 3',
  );
  withExamples(define('locks', 'list the paths that tasks hold or await', handler('locks')), 'muster locks');
}
