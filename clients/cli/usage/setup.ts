/** The commands that set a deployment up, connect to it and keep its data safe. */
import { Option, type Command } from 'commander';
import { integer, text } from '../input/flags.js';
import { JSON_FLAG, PROFILE_FLAG, withExamples, type Define, type Definer } from './define.js';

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
  withExamples(
    define(
      'demo',
      'see a whole task run, with no key or network',
      async () => (await load.demo()).demo,
    ).option('--live', 'use the configured model in place of the replay'),
    'muster demo',
    'muster demo --live',
  );
  withExamples(
    define('verify <file.zip>', 'check a package, offline', async () => (await load.verify()).verify).option(
      ...JSON_FLAG,
    ),
    'muster verify fix.zip',
  );
  withExamples(
    define('serve', 'serve the API and the console on this machine', async () => (await load.serve()).serve)
      .option('-p, --port <n>', 'the port on 127.0.0.1; 0 takes any free one', integer(0, 65_535), 7411)
      .option('--agents <dir>', 'watch this folder of agents (default: agents, in the data folder)', text)
      .option(...DATA),
    'muster serve',
    'muster serve --port 8080 --data ./muster-data --agents ./agents',
  );
}

export function defineConsole(define: Define): void {
  withExamples(
    define(
      'console [task]',
      'open the console in a browser, signed in',
      async () => (await load.console()).openConsole,
    ).option('--print', 'print the one-time link, and open nothing'),
    'muster console',
    'muster console TASK --profile staging --print',
  );
}

export function defineLogin(define: Define): void {
  const login = define('login', 'find a deployment and save its key', async () => (await load.login()).login)
    .option('--profile <name>', 'save it under this name (default: MUSTER_PROFILE, else "default")', text)
    .option(...JSON_FLAG);
  withExamples(
    withStackFlags(login).addOption(
      new Option('--url <url>', 'use this URL, and no AWS; the key comes from MUSTER_API_KEY or a prompt')
        .argParser(text)
        .conflicts(['stage', 'stack', 'construct', 'region', 'awsProfile']),
    ),
    'muster login --region eu-west-1',
    'muster login --stage staging --profile staging',
    'muster login --url https://muster.example.com',
  );
  withExamples(
    define('logout', 'forget a saved deployment', async () => (await load.login()).logout)
      .option('--profile <name>', 'this one (default: the one in use)', text)
      .option(...JSON_FLAG),
    'muster logout',
    'muster logout --profile staging',
  );
}

export function defineSecrets({ group }: Definer): void {
  const secrets = group('secrets', "manage an AWS deployment's model and MCP keys");
  const define: Define = (...definition) =>
    withStackFlags(
      secrets
        .define(...definition)
        .option(...JSON_FLAG)
        .option(...PROFILE_FLAG),
    );
  const handler = (name: 'set' | 'list' | 'remove') => async () => (await load.secrets())[name];

  withExamples(
    define('set <name>', 'store a key from a prompt, stdin or the environment', handler('set'))
      .option('--from-env', 'take the variable of that name, from the environment or .env')
      // Commander would quote a stray word in its complaint, and that word may well be the key.
      .allowUnknownOption()
      .allowExcessArguments()
      .hook('preAction', (command) => {
        if (command.args.length === 1) return;
        command.error(
          'error: Give only the name, and the flags that --help lists. The value comes from a prompt, standard input or the environment, so that no shell history holds it.',
        );
      }),
    'muster secrets set OPENAI_API_KEY',
    'pass show openai | muster secrets set OPENAI_API_KEY',
  );
  withExamples(
    define('list', 'list the names of the stored keys', handler('list')),
    'muster secrets list --stage staging',
  );
  withExamples(
    define('remove <name>', 'remove a key', handler('remove')),
    'muster secrets remove OPENAI_API_KEY',
  );
}

export function defineBackups(define: Define): void {
  const handler = (name: 'backup' | 'restore') => async () => (await load.backup())[name];

  withExamples(
    define('backup <file>', 'save a data folder, even one in use, as one file', handler('backup'))
      .option(...DATA)
      .option(...JSON_FLAG),
    'muster backup muster.backup',
  );
  withExamples(
    define('restore <file>', 'make a new data folder from a backup', handler('restore'))
      .option(...DATA)
      .option(...JSON_FLAG),
    'muster restore muster.backup --data ./restored',
  );
}

function withStackFlags(command: Command): Command {
  return command
    .addOption(new Option('--stage <name>', 'the stack Muster-NAME').argParser(text).conflicts('stack'))
    .option('--stack <name>', "a stack's whole name", text)
    .option('--construct <id>', 'one of several deployments in that stack')
    .option('--region <region>', 'its AWS region', text)
    .option('--aws-profile <name>', 'a profile in ~/.aws', text);
}
