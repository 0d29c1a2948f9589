/** The commands for what a project learns. */
import { Argument, Option, type Command } from 'commander';
import { dollars, integer, text } from '../input/flags.js';
import { limitFlag, withExamples, type Definer } from './define.js';

const ON_OFF = ['on', 'off'];

function defineLessons({ group }: Definer): void {
  const { defineClient } = group('lessons', 'read, write, approve and delete what has been learned');
  const define = (
    usage: string,
    summary: string,
    name: keyof typeof import('../commands/lessons.js'),
    ...examples: string[]
  ): Command =>
    withExamples(
      defineClient(usage, summary, async () => (await import('../commands/lessons.js'))[name]),
      ...examples.map((example) => `muster lessons ${example}`),
    );

  define('list [words]', 'list the lessons, or search them', 'list', 'list --proposed', 'list "time zones"')
    .option('--agent <name>', "only this agent's own", text)
    .addOption(new Option('--kind <kind>', 'only this kind').choices(['memory', 'feedback']))
    .option('--proposed', 'only those that await approval')
    .option('--pinned', 'only those that are pinned')
    .option('--task <task>', 'only what this task taught', text)
    .option('--key <id>', 'only those for this key', text)
    .option(...limitFlag(50));
  define('show <lesson>', 'show a lesson, and the tasks that taught it and used it', 'show', 'show LESSON');
  define('add <text>', 'write a lesson', 'add', 'add "Give times in UTC." --agent research --pin')
    .option('--agent <name>', 'for this agent, in place of every author', text)
    .option('--key <id>', "for this key's tasks, in place of the whole project's", text)
    .option('--pin', 'give it first, whatever the task');
  define('edit <lesson> [text]', 'reword or readdress a lesson', 'edit', 'edit LESSON "Use UTC." --no-key')
    .option('--agent <name>', 'make it for this agent', text)
    .option('--no-agent', 'make it for every author')
    .option('--key <id>', "make it for this key's tasks", text)
    .option('--no-key', 'make it for the whole project');
  define('pin <lesson>', 'give a lesson first, whatever the task, and never evict it', 'pin', 'pin LESSON');
  define('unpin <lesson>', 'undo that', 'unpin', 'unpin LESSON');
  define('approve <lesson>', 'let agents be given a proposed lesson', 'approve', 'approve LESSON');
  define('delete <lesson>', 'delete a lesson, or turn down a proposed one', 'remove', 'delete LESSON');
}

export function defineLearning(definer: Definer): void {
  const { defineClient } = definer;
  const load = () => import('../commands/learning.js');

  withExamples(
    defineClient(
      'learning',
      'turn learning on or off, or show its settings and budget',
      async () => (await load()).learning,
    ),
    'muster learning on --max-usd 5 --period month',
    'muster learning',
  )
    .addArgument(new Argument('[switch]').choices(ON_OFF))
    .option('--max-tokens <n>', 'the budget for learning, in tokens', integer(1))
    .option('--max-usd <dollars>', 'the same in dollars; either flag replaces both limits', dollars)
    .addOption(new Option('--period <period>', 'how often the budget renews').choices(['day', 'month']))
    .option('--advice-tokens <n>', 'the most that lessons may add to a prompt', integer(0))
    .addOption(new Option('--reflection <switch>', 'ask a model what setbacks should teach').choices(ON_OFF))
    .addOption(
      new Option('--exploration <switch>', 'let routing try other agents than the best').choices(ON_OFF),
    );
  defineLessons(definer);
  withExamples(
    defineClient('memory <agent>', "print an agent's memory as Markdown", async () => (await load()).memory),
    'muster memory research',
  );
  withExamples(
    defineClient(
      'rate <task>',
      'rate a finished task; a comment becomes a lesson',
      async () => (await load()).rate,
    ),
    'muster rate TASK 2 "Too long. Lead with the answer."',
  )
    .argument('<score>', 'from 1 to 5', integer(1, 5))
    .argument('[comment]', 'what to do differently, or to keep doing', text)
    .option('--project', 'teach the whole project, and not only the key that submitted the task');
}
