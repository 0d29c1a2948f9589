/** The commands that set a deployment up, connect to it and keep its data safe. */
import { Option, type Command } from 'commander';
import { integer, text } from '../input/flags.js';
import { JSON_FLAG, type Define, type Definer } from './define.js';

const load = {
  backup: () => import('../commands/backup.js'),
  console: () => import('../commands/console.js'),
  demo: () => import('../commands/demo.js'),
  login: () => import('../commands/login.js'),
  secrets: () => import('../commands/secrets.js'),
  serve: () => import('../commands/serve.js'),
  verify: () => import('../commands/verify.js'),
};

const DATA = ['--data <dir>', 'the data folder (default: MUSTER_DATA, else ~/.muster/data)', text] as const;

export function defineStart(define: Define): void {
  define('demo', 'see a whole task run, with no key or network', async () => (await load.demo()).demo).option(
    '--live',
    'use the configured model in place of the replay',
  );
  define('verify <file.zip>', 'check a package, offline', async () => (await load.verify()).verify).option(
    ...JSON_FLAG,
  );
  define('serve', 'serve the API on this machine', async () => (await load.serve()).serve)
    .option('-p, --port <n>', 'the port on 127.0.0.1; 0 takes any free one', integer(0, 65_535), 7411)
    .option('--agents <dir>', 'watch this folder of agents (default: agents, in the data folder)', text)
    .option(...DATA);
}

export function defineConsole(define: Define): void {
  define(
    'console [task]',
    'open the console in a browser, signed in',
    async () => (await load.console()).openConsole,
  ).option('--print', 'print the one-time link, and open nothing');
}

export function defineLogin(define: Define): void {
  const login = define('login', 'find a deployment and save its key', async () => (await load.login()).login);
  withStackFlags(login).addOption(
    new Option('--url <url>', 'use this URL, and no AWS; the key comes from MUSTER_API_KEY or a prompt')
      .argParser(text)
      .conflicts(['stage', 'stack', 'construct', 'region', 'awsProfile']),
  );
  define('logout', 'forget the saved deployment', async () => (await load.login()).logout);
}

export function defineSecrets({ group }: Definer): void {
  const { define } = group('secrets', "set, list and remove an AWS deployment's model and MCP keys");
  const handler = (name: 'set' | 'list' | 'remove') => async () => (await load.secrets())[name];

  withStackFlags(define('set <name>', 'store a key from a prompt, stdin or the environment', handler('set')))
    .option('--from-env', 'take the variable of that name, from the environment or .env')
    // Commander would quote a stray word in its complaint, and that word may well be the key.
    .allowUnknownOption()
    .allowExcessArguments()
    .hook('preAction', (command) => {
      if (command.args.length === 1) return;
      command.error(
        'error: Give only the name, and the flags that --help lists. The value comes from a prompt, standard input or the environment, so that no shell history holds it.',
      );
    });
  withStackFlags(define('list', 'list the names of the stored keys', handler('list'))).option(...JSON_FLAG);
  withStackFlags(define('remove <name>', 'remove a key', handler('remove')));
}

export function defineBackups(define: Define): void {
  const handler = (name: 'backup' | 'restore') => async () => (await load.backup())[name];

  define('backup <file>', 'save a data folder, even one in use, as one file', handler('backup'))
    .option(...DATA)
    .option(...JSON_FLAG);
  define('restore <file>', 'make a new data folder from a backup', handler('restore'))
    .option(...DATA)
    .option(...JSON_FLAG);
}

function withStackFlags(command: Command): Command {
  return command
    .addOption(new Option('--stage <name>', 'the stack Muster-NAME').argParser(text).conflicts('stack'))
    .option('--stack <name>', "a stack's whole name", text)
    .option('--construct <id>', 'one of several deployments in that stack')
    .option('--region <region>', 'its AWS region', text)
    .option('--aws-profile <name>', 'a profile in ~/.aws', text);
}
