/** The commands for skills, estimates and what tasks have taught. */
import { Option } from 'commander';
import { integer, text } from '../input/flags.js';
import { withExamples, type Definer } from './define.js';

const skill = (name: 'list' | 'show' | 'pin' | 'unpin' | 'reset') => async () =>
  (await import('../commands/skills.js'))[name];

const history = (name: keyof typeof import('../commands/history.js')) => async () =>
  (await import('../commands/history.js'))[name];

export function defineSkills({ group }: Definer): void {
  const { defineClient: define } = group(
    'skills',
    'see which agent is best at each skill, and overrule that',
  );
  withExamples(
    define('list', "list each skill's agents, with their success, time and cost", skill('list')),
    'muster skills list',
  );
  withExamples(
    define('show <skill>', "show a skill's record, and the tasks that it comes from", skill('show')),
    'muster skills show tests',
  );
  withExamples(
    define('pin <skill> <agent>', "give all of a skill's work to one agent", skill('pin')),
    'muster skills pin tests tester',
  );
  withExamples(
    define('unpin <skill>', 'let the record decide again', skill('unpin')),
    'muster skills unpin tests',
  );
  withExamples(
    define('reset <skill> [agent]', "start a skill's record afresh", skill('reset')),
    'muster skills reset tests tester',
  );
}

export function defineHistory({ group, defineClient }: Definer): void {
  withExamples(
    defineClient(
      'estimate <plan>',
      "estimate a plan file's time and cost, and run nothing",
      history('estimate'),
    ),
    'muster estimate plan.yaml --max-parallel 4',
  )
    .option('--max-parallel <number>', 'how many subtasks may run at once', integer(1))
    .option('--checked', 'the task will have checks');

  const { defineClient: define } = group('history', 'see and correct what finished tasks have taught');
  withExamples(
    define('list', 'list the runs, newest first', history('list')),
    'muster history list --limit 100',
  ).option('--limit <number>', 'show at most this many', integer(1), 20);
  withExamples(
    define('show <task>', 'show what one task taught', history('show')),
    'muster history show TASK',
  );
  withExamples(
    define('edit <task> [subtask]', "correct a run's goal, or a subtask's outcome or time", history('edit')),
    'muster history edit TASK write --outcome ignored',
  )
    .option('--goal <text>', 'the goal as the planner is to see it', text)
    .addOption(
      new Option('--outcome <outcome>', "the subtask's outcome").choices([
        'stood',
        'unchecked',
        'failed',
        'ignored',
      ]),
    )
    .option('--seconds <number>', "the subtask's time", integer(0))
    .option('--agent <name>', 'whose try at the subtask, if several had it', text);
  withExamples(
    define('pin <task>', 'keep a run in use, and let the planner read its instructions', history('pin')),
    'muster history pin TASK',
  );
  withExamples(define('unpin <task>', 'let a run age out', history('unpin')), 'muster history unpin TASK');
  withExamples(
    define('delete <task>', 'forget what a task taught', history('remove')),
    'muster history delete TASK',
  );
  withExamples(
    define('clear', 'forget what every task taught', history('clear')),
    'muster history clear --yes',
  ).requiredOption('--yes', 'say that you mean it');
  withExamples(
    define(
      'suggestions <task>',
      "list dependencies that a task's plan lacks, or does not need",
      history('suggestions'),
    ),
    'muster history suggestions TASK',
  );
  withExamples(
    define('dismiss <suggestion>', 'have a suggestion made no more', history('dismiss')),
    'muster history dismiss SUGGESTION',
  );
}
