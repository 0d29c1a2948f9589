/** The commands that manage a project's own agents and prompt templates. */
import type { Action } from '../commands/definitions.js';
import { integer, text } from '../input/flags.js';
import { withExamples, type Define, type Definer } from './define.js';

const load = () => import('../commands/definitions.js');

const EXAMPLES = { agent: 'translator', template: 'house-style', workflow: 'release-notes' };

export function defineManagement(defineClient: Define, kind: keyof typeof EXAMPLES): void {
  const define = (usage: string, summary: string, action: Action) =>
    defineClient(usage, summary, async () => (await load()).commandsFor(kind)[action]);

  const [words, name] = [`muster ${kind}s`, EXAMPLES[kind]];

  withExamples(define('list', 'list them, the built-in ones too', 'list'), `${words} list`);
  withExamples(
    define('show <name>', 'print one as it was written', 'show')
      .argument('[version]', 'default: the live one; 0 is the built-in', integer(0))
      .option('--task <task>', 'the version that this task uses', text),
    `${words} show ${name}`,
    `${words} show ${name} --task TASK`,
  );
  withExamples(
    define('versions <name>', 'list its versions, newest first', 'versions'),
    `${words} versions ${name}`,
  );
  withExamples(
    define('diff <name>', 'compare two versions', 'diff')
      .argument('[from]', 'default: the one before the other', integer(0))
      .argument('[to]', 'default: the latest', integer(0)),
    `${words} diff ${name} 1 3`,
  );
  withExamples(
    define('restore <name>', 'make an earlier version live again', 'restore').argument(
      '<version>',
      'its number',
      integer(1),
    ),
    `${words} restore ${name} 2`,
  );
  withExamples(
    define('delete <name>', 'remove one, or go back to the built-in', 'remove'),
    `${words} delete ${name}`,
  );
}

export function defineDefinitions({ group }: Definer): void {
  const { defineClient } = group('agents', 'add, change and remove agents, with no deploy');
  withExamples(
    defineClient(
      'push <folder|file>',
      'store agents and templates: all of them, or none',
      async () => (await import('../commands/push.js')).pushAgents,
    )
      .option('--prune', "also remove the project's own that no file defines")
      .option('--dry-run', 'check them, and change nothing'),
    'muster agents push ./agents --dry-run',
    'muster agents push ./agents --prune',
  );
  defineManagement(defineClient, 'agent');
  defineManagement(group('templates', 'manage the pieces of prompts').defineClient, 'template');
}
