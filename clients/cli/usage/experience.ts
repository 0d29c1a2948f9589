import { integer, text } from '../input/flags.js';
import { withExamples, type Definer } from './define.js';

type Commands = typeof import('../commands/experience.js');

const AGENT_FLAG = ['--agent <name>', 'the agent that learns', text, 'code'] as const;

function defineLearn({ defineClient }: Definer): void {
  withExamples(
    defineClient(
      'learn <file.jsonl>',
      'learn lessons from groups of attempts, and adopt them if they do no harm',
      async () => (await import('../commands/learn.js')).learnFromProblems,
    ),
    'muster learn problems.jsonl',
    'muster learn problems.jsonl --train 20 --held-out 40 --no-adopt',
  )
    .option('-o, --out <dir>', 'keep the journal here, and resume from it (default: NAME-learn)', text)
    .option(...AGENT_FLAG)
    .option('--group <n>', 'rollouts of each training problem', integer(2, 16), 4)
    .option('--epochs <n>', 'passes over the training problems', integer(1, 10), 1)
    .option('--train <n>', 'learn from at most this many problems', integer(1))
    .option('--held-out <n>', 'judge by at most this many problems', integer(1))
    .option('--samples <n>', 'rollouts of each held-out problem, with each library', integer(1, 16), 1)
    .option('--minutes <n>', 'begin no group after this long, and go on to the held-out problems', integer(1))
    .option('--parallel <n>', 'rollouts at once', integer(1, 32), 4)
    .option('--max-tokens <n>', 'the budget of each rollout', integer(1, 1e12), 200_000)
    .option('--timeout <seconds>', 'fail a rollout after this long', integer(1, 86_400), 900)
    .option('--no-adopt', 'leave the candidate for a person to read and adopt');
}

export function defineExperience(definer: Definer): void {
  defineLearn(definer);
  const { defineClient } = definer.group('experience', 'read and steer what `muster learn` has learned');
  const define = (usage: string, summary: string, name: keyof Commands, example: string) =>
    withExamples(
      defineClient(usage, summary, async () => (await import('../commands/experience.js'))[name]),
      `muster experience ${example}`,
    );
  const inUse = ['[version]', 'default: the one in use', integer(1)] as const;
  const version = ['<version>', 'its number', integer(1)] as const;

  define('list', 'list the versions, with their held-out results', 'list', 'list');
  define('show', "show a version's lessons, and the tasks that taught them", 'show', 'show 3').argument(
    ...inUse,
  );
  define('diff', 'show what a version changed', 'diff', 'diff 3 --from 1')
    .argument(...inUse)
    .option('--from <version>', 'compare with this version, or 0 for none (default: its base)', integer(0));
  define('adopt', 'use a version that did no worse than the one in use', 'adopt', 'adopt 3').argument(
    ...version,
  );
  define('rollback', 'go back to the version that was in use before', 'rollBack', 'rollback').option(
    '--to <version>',
    'go further back, or with 0 use none',
    integer(0),
  );
  define('add <text>', 'add a lesson of your own', 'add', 'add "Test the empty list first."').option(
    ...AGENT_FLAG,
  );
  define('edit <lesson> <text>', 'reword a lesson', 'edit', 'edit e3-1 "Test the empty list first."');
  define('pin <lesson>', 'keep a lesson from being changed, and give it first', 'pin', 'pin e3-1');
  define('unpin <lesson>', 'let a lesson be changed again', 'unpin', 'unpin e3-1');
  define('delete <lesson>', 'take a lesson out of the library in use', 'remove', 'delete e3-1');
  define('erase', 'delete a version that is not in use, for good', 'erase', 'erase 2').argument(...version);
}
