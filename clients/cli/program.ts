/** Every command and flag. The work is imported when a command runs, so that `--help` is quick. */
import { createRequire } from 'node:module';
import { Command } from 'commander';
import type { Host } from './host.js';
import { dollars, integer, repeated, text } from './input/flags.js';
import { oneLine } from './output/terminal.js';

const load = {
  demo: () => import('./commands/demo.js'),
  inspect: () => import('./commands/inspect.js'),
  login: () => import('./commands/login.js'),
  run: () => import('./commands/run.js'),
  serve: () => import('./commands/serve.js'),
  steer: () => import('./commands/steer.js'),
  verify: () => import('./commands/verify.js'),
};

/** A command's work. It is given the host, its flags and its arguments, and gives the exit code. */
type Handler = (host: Host, flags: never, ...args: never[]) => Promise<number>;
type Define = (usage: string, summary: string, handler: () => Promise<Handler>) => Command;

const OUT = ['-o, --out <file.zip>', 'where to save the package (default: a fresh name here)', text] as const;
const MAX_TOKENS = ['--max-tokens <n>', 'spend at most this many tokens', integer(1)] as const;
const MAX_USD = ['--max-usd <dollars>', 'spend at most this many dollars', dollars] as const;

const EXAMPLES = `
Examples:
  muster demo
  muster run "Compare SQLite and Postgres for a small team"
  muster run "Write slugify.mjs" --file slugify.test.mjs --check "node --test" --out slugify.zip
  muster verify slugify.zip`;

export function createProgram(host: Host, onExit: (code: number) => void): Command {
  const { version } = createRequire(import.meta.url)('muster-agents/package.json') as { version: string };
  const program = new Command('muster')
    .description('Turns a goal into checked, reviewed work.')
    .version(version)
    .addHelpText('after', EXAMPLES)
    .configureOutput({ outputError: (message, write) => write(`${oneLine(message)}\n`) })
    .exitOverride();

  const define: Define = (usage, summary, handler) =>
    program
      .command(usage)
      .description(summary)
      .action(async function () {
        onExit(await (await handler())(host, this.opts<never>(), ...(this.processedArgs as never[])));
      });
  const defineClient: Define = (...definition) =>
    define(...definition)
      .option('--json', 'print JSON')
      .option('--data <dir>', 'use this local data folder, whatever else is set', text);

  program.commandsGroup('Start:');
  defineRun(defineClient);
  defineSetup(define);
  program.commandsGroup('Look:');
  defineInspection(defineClient);
  program.commandsGroup('Steer:');
  defineSteering(defineClient);
  return program.commandsGroup('Help:').helpCommand(true);
}

function defineRun(define: Define): void {
  define('run <goal>', 'do one task, and print its output', async () => (await load.run()).run)
    .option(...OUT)
    .option('-f, --file <path>', 'supply a text file, at its relative path (repeatable)', repeated)
    .option('-c, --check <command>', 'a command that must pass on the files (repeatable)', repeated)
    .option('--plan <file>', "use this JSON or YAML plan in place of the planner's", text)
    .option(...MAX_TOKENS)
    .option(...MAX_USD)
    .option('--max-parallel <n>', 'run at most this many subtasks at once', integer(1))
    .option('--package', 'make a package even of a result that is only text')
    .option('--allow-unchecked', 'release code that has no checks, on review alone');
}

function defineSetup(define: Define): void {
  define('demo', 'see a whole task run, with no key or network', async () => (await load.demo()).demo).option(
    '--live',
    'use the configured model in place of the replay',
  );
  define('verify <file.zip>', 'check a package, offline', async () => (await load.verify()).verify).option(
    '--json',
    'print JSON',
  );
  define('serve', 'serve the API on this machine', async () => (await load.serve()).serve)
    .option('-p, --port <n>', 'the port on 127.0.0.1; 0 takes any free one', integer(0, 65_535), 7411)
    .option('--data <dir>', 'the data folder (default: MUSTER_DATA, else ~/.muster/data)', text);
  define('login', 'save a deployment and its key', async () => (await load.login()).login).requiredOption(
    '--url <url>',
    'the deployment; the key comes from MUSTER_API_KEY or a prompt',
  );
  define('logout', 'forget the saved deployment', async () => (await load.login()).logout);
}

function defineInspection(define: Define): void {
  const handler = (name: 'list' | 'show' | 'logs' | 'download') => async () => (await load.inspect())[name];

  define('list', 'list tasks, newest first', handler('list'))
    .option('--status <status>', 'only those with this status, such as blocked')
    .option('--limit <n>', 'at most this many', integer(1), 20);
  define('show <task> [subtask]', "show a task, or a subtask's whole output", handler('show'));
  define('logs <task> [subtask]', 'print the prompts, replies and tool calls', handler('logs'));
  define('download <task>', "save a task's package", handler('download')).option(...OUT);
  define('watch <task>', 'follow a task to its end', async () => (await load.steer()).watch).option(...OUT);
}

function defineSteering(define: Define): void {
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
