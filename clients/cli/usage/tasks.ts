/** The commands that start and show tasks. */
import { Option } from 'commander';
import { TASK_STATUSES } from '../../../shared/domain/task-status.js';
import { dollars, integer, priority, repeated, text } from '../input/flags.js';
import { limitFlag, withExamples, type Define } from './define.js';
import { withProjectFlags } from './repositories.js';
import { withInputFlags } from './workflows.js';

const load = {
  files: () => import('../commands/files.js'),
  logs: () => import('../commands/logs.js'),
  inspect: () => import('../commands/inspect.js'),
  publish: () => import('../commands/publish.js'),
  revise: () => import('../commands/revise.js'),
  run: () => import('../commands/run.js'),
  steer: () => import('../commands/steer.js'),
};

export const OUT = [
  '-o, --out <file.zip>',
  'where to save the package (default: a fresh name here)',
  text,
] as const;
export const MAX_TOKENS = ['--max-tokens <n>', 'spend at most this many tokens', integer(1)] as const;
export const MAX_USD = ['--max-usd <dollars>', 'spend at most this many dollars', dollars] as const;

const AFTER = ['--after <subtask>', 'as this subtask left it (default: the last to complete)', text] as const;

export function defineRun(define: Define): void {
  const run = define('run [goal]', 'do one task, and print its output', async () => (await load.run()).run)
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
  withInputFlags(
    run
      .optionsGroup('Workflow:')
      .option('-w, --workflow <name>', 'follow this workflow, or NAME@VERSION; it needs no goal', text),
  );
  run
    .optionsGroup('Integrations:')
    .option('--read <name:options>', 'take files or an issue from an integration; it may give the goal', text)
    .option('--publish <name[:options]>', 'publish there once the gate has opened (repeatable)', repeated)
    .optionsGroup('Steering:')
    .addOption(new Option('-d, --detach', 'print its id, and leave it to the server').conflicts('out'))
    .option('--paused', 'start it paused')
    .option('--priority <n>', 'higher goes first, among tasks that wait', priority)
    .option('--stop-before <subtask>', 'pause before this subtask (repeatable)', repeated)
    .option('--approve <what>', 'ask a person to approve the plan, or the package (repeatable)', repeated);
  withExamples(
    withProjectFlags(run),
    'muster run "Compare SQLite and Postgres for a small team"',
    'muster run "Write slugify.mjs" --file slugify.test.mjs --check "node --test"',
    'muster run --workflow bugfix --input bug="Leap years fail" --repo . --check "npm test"',
    'muster run "Fix the date parsing bug" --repo . --check "npm test" --max-usd 2',
    'muster run --read github:issue=12 --check "npm test" --publish github:draft=true',
    'TASK=$(muster run "Survey our dependencies" --approve plan --detach)',
  );
  withExamples(
    define(
      'revise <task> <feedback>',
      "continue from a finished task's files",
      async () => (await load.revise()).revise,
    )
      .option(...OUT)
      .option(...MAX_TOKENS)
      .option(...MAX_USD),
    'muster revise TASK "Keep the old function name too."',
  );
  withExamples(
    define(
      'publish <task> <name[:options]>',
      'publish a finished task to an integration',
      async () => (await load.publish()).publish,
    ).option('-o, --out <file.zip>', 'also save the package', text),
    'muster publish TASK github:base=main,draft=true',
  );
}

export function defineInspection(define: Define): void {
  const handler = (name: 'list' | 'show' | 'graph' | 'download') => async () => (await load.inspect())[name];

  withExamples(
    define('list', 'list tasks, newest first', handler('list'))
      .addOption(new Option('--status <status>', 'only those with this status').choices(TASK_STATUSES))
      .option(...limitFlag(20)),
    'muster list --status blocked',
    'muster list --limit 100 --json',
  );
  withExamples(
    define('show <task> [subtask]', "show a task, or a subtask's whole output", handler('show')),
    'muster show TASK',
    'muster show TASK research > notes.md',
  );
  withExamples(
    define(
      'logs <task> [subtask]',
      'print the prompts, replies and tool calls',
      async () => (await load.logs()).logs,
    ).option('-f, --follow', 'print each step as it is taken; with --json, one a line'),
    'muster logs TASK --follow',
    'muster logs TASK write | less',
  );
  withExamples(
    define('graph <task>', "print a task's graph, as Mermaid", handler('graph')),
    'muster graph TASK > plan.mmd',
  );
  withExamples(
    define('files <task>', "list a task's files", async () => (await load.files()).files).option(...AFTER),
    'muster files TASK',
    'muster files TASK --after write',
  );
  withExamples(
    define('cat <task> <path>', 'print one of those files', async () => (await load.files()).cat).option(
      ...AFTER,
    ),
    'muster cat TASK src/slugify.mjs',
  );
  withExamples(
    define('download <task>', "save a task's package", handler('download')).option(...OUT),
    'muster download TASK --out fix.zip',
  );
  withExamples(
    define('watch <task>', 'follow a task to its end', async () => (await load.steer()).watch).option(...OUT),
    'muster watch TASK',
  );
}
