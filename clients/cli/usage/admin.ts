/** The commands that look after a running deployment: its health, who may use it, and what it keeps. */
import { Option } from 'commander';
import { KEY_ROLES } from '../../../shared/access/roles.js';
import { days, integer, moment, text } from '../input/flags.js';
import { limitFlag, withExamples, type Define, type Definer } from './define.js';

const load = {
  access: () => import('../commands/access.js'),
  doctor: () => import('../commands/doctor.js'),
  retention: () => import('../commands/retention.js'),
};

export function defineDoctor(define: Define): void {
  withExamples(
    define('doctor', 'check the deployment and its models', async () => (await load.doctor()).doctor)
      .option('--smoke', 'also run one real task, and verify its package')
      .addOption(new Option('--skip-models', 'make no model calls').conflicts('smoke'))
      .option('--wait <seconds>', 'how long work may go without being picked up', integer(1, 1_200), 120),
    'muster doctor --skip-models',
    'muster doctor --smoke',
  );
}

export function defineAccess({ defineClient, group }: Definer): void {
  const handler = (name: keyof Awaited<ReturnType<typeof load.access>>) => async () =>
    (await load.access())[name];

  const keys = group('keys', "create, list and revoke the project's API keys").defineClient;
  withExamples(
    keys('create <name>', 'make a key, and print its secret once', handler('createKey'))
      .addOption(new Option('--role <role>', 'what it may do').choices(KEY_ROLES).default('operator'))
      .option('--expires <when>', 'a span such as 90d, or a date (default: never)', moment)
      .option('--rate-limit <n>', 'at most this many requests a minute', integer(1, 1_000_000))
      .option('--project <name>', "for this project; needs the deployment's own key", text),
    'muster keys create ci --expires 90d',
    'muster keys create dashboard --role viewer --rate-limit 60',
  );
  withExamples(keys('list', 'list the keys, newest first', handler('listKeys')), 'muster keys list');
  withExamples(
    keys('revoke <id>', 'refuse a key from now on', handler('revokeKey')),
    'muster keys revoke KEY_ID',
  );

  const projects = group('projects', 'create and list projects').defineClient;
  withExamples(
    projects('create <name>', 'make a project, and print its first admin key once', handler('createProject')),
    'ADMIN_KEY=$(muster projects create payments)',
  );
  withExamples(projects('list', 'list the projects', handler('listProjects')), 'muster projects list');

  withExamples(
    defineClient('audit', 'list who changed what, newest first', handler('audit')).option(...limitFlag(50)),
    'muster audit --limit 200 --json',
  );
}

export function defineRetention(define: Define): void {
  const handler = (name: 'retention' | 'deleteTask') => async () => (await load.retention())[name];

  withExamples(
    define('retention', 'show or set how long finished tasks are kept', handler('retention'))
      .option('--archive-after <days>', 'compress them after this many days, or "never"', days)
      .option('--delete-after <days>', 'delete them after this many days, or "never"', days),
    'muster retention',
    'muster retention --archive-after 30 --delete-after 365',
  );
  withExamples(
    define('delete <task>', 'delete a finished task for good', handler('deleteTask')).option(
      '-y, --yes',
      'do not ask first',
    ),
    'muster delete TASK --yes',
  );
}
