/** The commands that manage workflows, and the flags that give one its inputs. */
import type { Command } from 'commander';
import { integer, repeated, text } from '../input/flags.js';
import { withExamples, type Definer } from './define.js';
import { defineManagement } from './definitions.js';

const load = () => import('../commands/workflows.js');
const loadPush = () => import('../commands/push.js');

export function withInputFlags(command: Command): Command {
  return command
    .option(
      '-i, --input <name=text>',
      'an input; NAME:=JSON gives data, and a repeated name a list',
      repeated,
    )
    .option('--inputs <file>', 'inputs in YAML or JSON', text);
}

export function defineWorkflows({ group }: Definer): void {
  const { defineClient } = group('workflows', 'keep plans that repeat; start one with run --workflow');
  withExamples(
    defineClient(
      'push <folder|file>',
      'store workflows: all of them, or none',
      async () => (await loadPush()).pushWorkflows,
    ).option('--prune', "also remove the project's own that no file defines"),
    'muster workflows push release-notes.yaml',
    'muster workflows push ./workflows --prune',
  );
  withExamples(
    defineClient(
      'validate <folder|file>',
      'check workflows as a push would, and store nothing',
      async () => (await loadPush()).validateWorkflows,
    ),
    'muster workflows validate ./workflows',
  );
  withExamples(
    defineClient(
      'inputs <name>',
      'say what it needs, and how to start it',
      async () => (await load()).inputs,
    ),
    'muster workflows inputs bugfix',
  );
  withExamples(
    withInputFlags(
      defineClient(
        'dry-run <name|file>',
        'show its graph, time and cost, and run nothing',
        async () => (await load()).dryRun,
      ),
    )
      .option('--max-parallel <n>', 'with at most this many subtasks at once', integer(1))
      .option('--checked', 'with checks, so that the gate runs'),
    'muster workflows dry-run research-report --input topic="Heat pumps"',
    'muster workflows dry-run release-notes.yaml --inputs inputs.yaml',
  );
  withExamples(
    defineClient(
      'save <task> <name>',
      "save a finished task's plan as a workflow",
      async () => (await load()).save,
    ).option('--description <text>', 'what it is for', text),
    'muster workflows save TASK weekly-report',
  );
  defineManagement(defineClient, 'workflow');
}
