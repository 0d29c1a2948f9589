/** Holds every command, whoever adds it, to the same standard. */
import type { Command } from 'commander';
import { build } from 'esbuild';
import { describe, expect, it } from 'vitest';
import { placeOf } from '../../clients/cli/completion/offers.js';
import type { Host } from '../../clients/cli/host.js';
import { createProgram } from '../../clients/cli/program.js';
import { aUser, PROGRAM } from './user.js';

/** They run until they are stopped, or have nothing to give but their exit code or a script. */
const WITHOUT_JSON = [
  'demo',
  'serve',
  'runner',
  'editor serve',
  'completion',
  'hook install',
  'hook uninstall',
  'hook check',
];

const aProgram = () => createProgram({} as Host, () => {});
const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

function leavesOf(parent: Command): Command[] {
  const commands = parent.commands.filter((command) => !command.name().startsWith('__'));
  return commands.flatMap((command) => (command.commands.length > 0 ? leavesOf(command) : command));
}

function helpOf(command: Command): string {
  let text = '';
  command
    .configureOutput({ writeOut: (more) => void (text += more), getOutHelpWidth: () => 100 })
    .outputHelp();
  return text;
}

/** The words after `muster`, up to a pipe, a redirection or a comment. */
function wordsOf(example: string): string[] {
  const words = example.slice(example.indexOf('muster ') + 7).match(/[|>#)]|(?:"[^"]*"|'[^']*'|[^\s)])+/g)!;
  const end = words.findIndex((word) => /^[|>#)]$/.test(word));
  return words.slice(0, end < 0 ? undefined : end).map((word) => word.replace(/(["'])(.*?)\1/g, '$2'));
}

describe('every command', () => {
  it('ends its help with examples, each of which it would accept', () => {
    const problems = leavesOf(aProgram()).flatMap((command) => {
      const examples = helpOf(command).split('\nExamples:\n')[1]?.trim().split('\n') ?? [];
      const own = examples.filter((line) => line.includes(`muster ${nameOf(command)}`));
      if (own.length === 0) return `${nameOf(command)} has no example`;
      return examples.flatMap((example) => {
        const program = aProgram();
        for (const leaf of leavesOf(program)) leaf.action(() => {});
        try {
          program.parse(wordsOf(example), { from: 'user' });
          return [];
        } catch (error) {
          return `${example}: ${(error as Error).message}`;
        }
      });
    });

    expect(problems).toEqual([]);
  });

  it('takes --json, unless it has nothing to print', () => {
    const without = leavesOf(aProgram()).filter(
      ({ options }) => !options.some(({ long }) => long === '--json'),
    );

    expect(without.map(nameOf).sort()).toEqual(WITHOUT_JSON.toSorted());
  });
});

describe('the help', () => {
  it('loads no package but commander, so that it is quick', async () => {
    const { metafile } = await build({
      entryPoints: ['clients/cli/main.ts'],
      platform: 'node',
      format: 'esm',
      packages: 'external',
      bundle: true,
      write: false,
      metafile: true,
    });
    const loaded = new Set(['clients/cli/main.ts']);
    for (const file of loaded) {
      for (const { path, kind } of metafile.inputs[file]?.imports ?? [])
        if (kind === 'import-statement') loaded.add(path);
    }

    expect([...loaded].filter((path) => !/^(node:|clients\/|shared\/)/.test(path))).toEqual(['commander']);
  });
});

describe('a slip', () => {
  it('gets a suggestion and exit code 2, where no arguments get the help', async () => {
    const user = await aUser();

    const runs = await Promise.all(
      [['lsit'], ['keys', 'revok'], ['list', '--jsno'], [], ['help', 'lsit'], ['help', 'keys', 'revoke']].map(
        (args) => user.muster(args),
      ),
    );

    expect(runs).toMatchObject([
      { code: 2, stderr: expect.stringMatching(/^error: .*Did you mean list\?\)\n$/) },
      { code: 2, stderr: expect.stringContaining('Did you mean revoke?') },
      { code: 2, stderr: expect.stringContaining('Did you mean --json?') },
      { code: 0, stdout: expect.stringMatching(/\nStart:\n {2}run {2}[^]*\nSteer:\n[^]*Exit codes/) },
      { code: 2, stderr: expect.stringContaining('Did you mean list?') },
      { code: 0, stdout: expect.stringMatching(/^Usage: muster keys revoke/) },
    ]);
  });
});

describe('completion', () => {
  it.each([
    ['', { offers: expect.arrayContaining([{ value: 'pause', description: 'start no more subtasks' }]) }],
    ['help keys ', { offers: ['create', 'list', 'revoke', 'help'].map((value) => ({ value })) }],
    ['spend --by ', { offers: ['day', 'task', 'agent', 'model'].map((value) => ({ value })) }],
    ['spend --by = ', { wants: ['by'] }],
    ['run --out ', { offers: [] }],
    ['logs --follow ', { wants: ['task'] }],
    ['retry --data here task_1 ', { wants: ['subtask'], args: ['task_1'], flags: { data: 'here' } }],
    ['stop-before task_1 a b ', { wants: ['subtask'] }],
    ['nonsense ', { offers: [] }],
  ])('knows what follows "muster %s"', (line, place) => {
    expect(placeOf(aProgram(), line.split(' '))).toMatchObject(place);
  });

  it('works in bash', async () => {
    const script = `muster() { "$NODE" "$MUSTER" "$@"; }
      source <(muster completion bash)
      COMP_WORDS=(muster keys create --ro); COMP_CWORD=3; _muster; echo "\${COMPREPLY[@]}"`;

    const run = (await aUser()).launch('bash', ['-c', script], { NODE: process.execPath, MUSTER: PROGRAM });

    expect(await run.ended).toEqual({ code: 0, stdout: '--role\n', stderr: '' });
  });
});
