/** The commands that take a task's work back to a project, and the flags that give `run` one. */
import { Option, type Command } from 'commander';
import { repeated, text } from '../input/flags.js';
import { withExamples, type Definer } from './define.js';

const load = {
  apply: () => import('../commands/apply.js'),
  hook: () => import('../commands/hook.js'),
};

const FOLDER = ['--repo <dir>', "the project's folder (default: this one)", text] as const;

export function withProjectFlags(command: Command): Command {
  return command
    .optionsGroup('On a project:')
    .addOption(
      new Option('-r, --repo <path>', 'work on a copy of this folder, .zip, .tar or .tar.gz')
        .argParser(text)
        .conflicts('file'),
    )
    .option('--rev <revision>', 'take this git revision in place of the files on disk', text)
    .option(
      '--repo-name <name>',
      'share locks with the tasks of this name (default: by its origin, or its path)',
      text,
    )
    .option('--allow-secret <glob>', 'send these files although they look secret (repeatable)', repeated)
    .option(
      '--waive [text]',
      'let tests that already fail go on failing: all, or those whose ids contain this (repeatable)',
      waived,
    )
    .option('--allow-edit <glob>', 'let the agents change these protected tests (repeatable)', repeated)
    .addOption(
      new Option('--change <kind>', 'what kind of change it is').choices(['fix', 'feature', 'refactor']),
    )
    .option('--benchmark <command>', 'time this before and after the change', text)
    .option('--setup <command>', 'run this before each check, once dependencies are installed', text)
    .option('--image <name>', 'run the checks in this container image', text);
}

/** A bare `--waive` is true, and already covers whatever a later one names. */
function waived(value: string, earlier: true | readonly string[] | undefined): true | string[] {
  return earlier === true || repeated(value, earlier);
}

export function defineRepositories({ defineClient, group }: Definer): void {
  withExamples(
    defineClient(
      'apply <task|file.zip>',
      "put a package's change on a new branch",
      async () => (await load.apply()).apply,
    )
      .option(...FOLDER)
      .option('-b, --branch <name>', 'name the branch (default: muster/ and words of the goal)', text),
    'muster apply fix.zip',
    'muster apply TASK --repo ~/app --branch fix-dates',
  );

  const hook = group('hook', 'block commits that no approved package covers');
  const handler = (name: 'install' | 'uninstall' | 'allow' | 'check') => async () =>
    (await load.hook())[name];
  withExamples(
    hook.define('install', 'add the pre-commit hook', handler('install')).option(...FOLDER),
    'muster hook install',
  );
  withExamples(
    hook.define('uninstall', 'remove it', handler('uninstall')).option(...FOLDER),
    'muster hook uninstall --repo ~/app',
  );
  withExamples(
    hook
      .defineClient('allow <task|file.zip>', "let a package's files be committed by hand", handler('allow'))
      .option(...FOLDER),
    'muster hook allow fix.zip',
  );
  withExamples(
    hook.define('check', 'check the staged files, as the hook does', handler('check')).option(...FOLDER),
    'muster hook check',
  );
}
