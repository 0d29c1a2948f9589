/** The commands that start, show and steer tasks. */
import { dollars, integer, repeated, text } from '../input/flags.js';
import type { Define } from './define.js';
import { withProjectFlags } from './repositories.js';

const load = {
  inspect: () => import('../commands/inspect.js'),
  revise: () => import('../commands/revise.js'),
  run: () => import('../commands/run.js'),
  steer: () => import('../commands/steer.js'),
};

const OUT = ['-o, --out <file.zip>', 'where to save the package (default: a fresh name here)', text] as const;
const MAX_TOKENS = ['--max-tokens <n>', 'spend at most this many tokens', integer(1)] as const;
const MAX_USD = ['--max-usd <dollars>', 'spend at most this many dollars', dollars] as const;

export function defineRun(define: Define): void {
  const run = define('run <goal>', 'do one task, and print its output', async () => (await load.run()).run)
    .option(...OUT)
    .option('-f, --file <path>', 'supply a text file, at its relative path (repeatable)', repeated)
    .option('-c, --check <command>', 'a command that must pass on the files (repeatable)', repeated)
    .option('--plan <file>', "use this JSON or YAML plan in place of the planner's", text)
    .option(...MAX_TOKENS)
    .option(...MAX_USD)
    .option('--max-parallel <n>', 'run at most this many subtasks at once', integer(1))
    .option('--no-cache', 'take nothing from any cache, and leave nothing there')
    .option('--package', 'make a package even of a result that is only text')
    .option('--runs-on <label>', 'run the checks on a runner that offers this label', text)
    .option('--allow-unchecked', 'release code that has no checks, on review alone');
  withProjectFlags(run);
  define(
    'revise <task> <feedback>',
    "continue from a finished task's files",
    async () => (await load.revise()).revise,
  )
    .option(...OUT)
    .option(...MAX_TOKENS)
    .option(...MAX_USD);
}

export function defineInspection(define: Define): void {
  const handler = (name: 'list' | 'show' | 'logs' | 'download') => async () => (await load.inspect())[name];

  define('list', 'list tasks, newest first', handler('list'))
    .option('--status <status>', 'only those with this status, such as blocked')
    .option('--limit <n>', 'at most this many', integer(1), 20);
  define('show <task> [subtask]', "show a task, or a subtask's whole output", handler('show'));
  define('logs <task> [subtask]', 'print the prompts, replies and tool calls', handler('logs'));
  define('download <task>', "save a task's package", handler('download')).option(...OUT);
  define('watch <task>', 'follow a task to its end', async () => (await load.steer()).watch).option(...OUT);
}

export function defineSteering(define: Define): void {
  const handler = (name: keyof Awaited<ReturnType<typeof load.steer>>) => async () =>
    (await load.steer())[name];
  const defineMover: Define = (...definition) =>
    define(...definition)
      .option('--follow', 'follow the task to its end (always so with no server)')
      .option(...OUT);

  defineMover('answer <task|escalation> <text>', 'answer an open question', handler('answer')).option(
    '--override',
    'release the files although the gate is shut; the text is the reason',
  );
  defineMover('budget <task>', "change a task's budget", handler('budget'))
    .option(...MAX_TOKENS)
    .option(...MAX_USD);
  defineMover('retry <task> [subtask]', 'retry a subtask, or all that failed', handler('retry'))
    .option('--hint <text>', 'advice for the agent')
    .option('--model <name>', 'run it on this model', text);
  define('pause <task>', 'start no more subtasks', handler('pause'));
  defineMover('step <task>', 'run one subtask of a paused task', handler('step'));
  defineMover('resume <task>', 'continue a paused or interrupted task', handler('resume'));
  define('cancel <task> [subtask]', 'cancel a task, or one subtask', handler('cancel'));
  define('prioritize <task> <subtask>', "change a subtask's priority", handler('prioritize')).argument(
    '<priority>',
    'higher runs first',
    integer(-1_000_000, 1_000_000),
  );
}
