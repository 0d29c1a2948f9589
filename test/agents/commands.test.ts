import { describe, expect, it } from 'vitest';
import { call, download, planned, step, write } from '../support/muster.js';
import { SUM, TEST } from '../support/sum-project.js';
import { filesOf, play, solo } from './support.js';

const run = (command: string, more = {}) => call('run_command', { command, ...more });

describe('the executor', () => {
  const script = `const fs = require('fs');
fs.writeFileSync('report.txt', 'Forty-two');
fs.writeFileSync('debug.log', 'noise');
fs.writeFileSync('${TEST.path}', '');
fs.rmSync('old.txt');
fs.mkdirSync('old.txt');
fs.writeFileSync('old.txt/new.txt', '');
console.log('counted', 6 * 7);`;
  const files = [
    TEST,
    ...filesOf({ 'sum.mjs': SUM, 'count.cjs': script, 'old.txt': '', '.gitignore': '*.log\n' }),
  ];

  it("hands on a command's real output and files, but none that is ignored or protected", async () => {
    const { task, briefOf } = await play(
      { run: [run('node count.cjs'), 'It ran.'] },
      planned([step('run', [], { agent: 'executor' }), step('read', ['run'])], { files }),
    );

    expect(briefOf('read')).toMatch(/It ran.\n\n`node count.cjs` exited with code 0.\n\ncounted 42/);
    expect(briefOf('read')).toMatch(/Not kept: sum.test.mjs is protected/);
    const released = (await download(task)).files;
    expect(released).toMatchObject({ 'report.txt': 'Forty-two', [TEST.path]: TEST.content });
    expect(Object.keys(released).filter((path) => /old|log/.test(path))).toEqual(['old.txt/new.txt']);
  });

  it('is told of a failure, a timeout and bad arguments', async () => {
    const { told } = await solo('executor', [
      run('node -e "console.error(1 + 1); process.exit(3)"'),
      run('node -e "setInterval(() => {}, 99)"', { timeout_seconds: 1 }),
      run(' '),
      run('node -v', { timeout_seconds: 9_999 }),
    ]);

    expect(told).toEqual([
      expect.stringMatching(/exited with code 3.\n\n2$/),
      expect.stringMatching(/did not finish: .*within 1 s/),
      ...Array(2).fill(expect.stringMatching(/^Error: Give a command/)),
    ]);
  });
});

describe('the builder', () => {
  const TOOL = `const fs = require('fs');
const [stage, needed] = process.argv.slice(2);
const source = fs.readFileSync('src.txt', 'utf8');
if (stage === 'format') fs.writeFileSync('src.txt', source.trim());
if (stage === 'lint' && source.includes('TODO')) throw new Error('A TODO is left');
if (stage === 'build') fs.writeFileSync('out.txt', (needed ? fs.readFileSync(require.resolve(needed)) : '') + source);`;
  const aPackage = (name: string, needs = '', stages = ['build']) => ({
    [`packages/${name}/src.txt`]: ` ${name} `,
    [`packages/${name}/package.json`]: JSON.stringify({
      name,
      version: '1.0.0',
      main: 'out.txt',
      scripts: Object.fromEntries(stages.map((stage) => [stage, `node ../../tool.cjs ${stage} ${needs}`])),
      dependencies: needs ? { [needs]: '*' } : {},
    }),
  });
  // The names run against the order of their dependencies.
  const files = filesOf({
    'package.json': JSON.stringify({
      workspaces: ['packages/*'],
      scripts: { build: 'npm run build --workspaces' },
    }),
    '.gitignore': 'out.txt',
    'tool.cjs': TOOL,
    ...aPackage('app', 'lib'),
    ...aPackage('lib', 'zero', ['build', 'lint', 'format']),
    ...aPackage('other'),
    ...aPackage('zero'),
  });
  const stepsIn = (text = '') =>
    [...text.matchAll(/^(\w+): `npm run (\w+)` (\w+)/gm)].map((match) => match.slice(1).join(' '));

  it('builds what changed and what needs it, in order, and nothing a second time', async () => {
    const edit = (path: string, old_text: string, new_text: string) =>
      call('edit_file', { path, old_text, new_text });
    const { task, toldTo, outputOf } = await play(
      {
        change: [write({ 'packages/lib/src.txt': ' TODO ', 'packages/lib/x.json': '{}' })],
        build: [call('build'), edit('packages/lib/src.txt', 'TODO', 'done'), call('build'), call('build')],
      },
      planned([step('change', [], { agent: 'code' }), step('build', ['change'], { agent: 'builder' })], {
        files,
      }),
    );

    const [first, , second, third] = toldTo('build');
    expect(stepsIn(first)).toEqual(['lib format passed', 'lib lint failed']);
    expect(first).toMatch(/A TODO is left[^]*app: not built[^]*Skipped.*: \., other, zero$/);
    expect(stepsIn(second)).toEqual([
      'lib format passed',
      'lib lint passed',
      'lib build passed',
      'app build passed',
    ]);
    expect(third).toMatch(/^Skipped.*: \., other, zero, lib, app$/);
    expect(await outputOf('build')).toContain(second);
    const released = (await download(task)).files;
    expect(released['packages/lib/src.txt']).toBe('done');
  });

  it("runs a root's linter, but not its build, when only a package inside it has changed", async () => {
    const scripts = { lint: 'node -e 0', build: 'node -e 0' };
    const project = filesOf({
      'package.json': JSON.stringify({ name: 'root', scripts }),
      'lib/package.json': '{"name": "lib"}',
    });

    const { told } = await solo('builder', [write({ 'lib/data.json': '{}' }), call('build'), call('build')], {
      files: project,
    });

    expect(told.slice(1).map(stepsIn)).toEqual([['root lint passed'], []]);
  });

  it("gives a stage the task's own time limit", async () => {
    const project = filesOf({
      'package.json': JSON.stringify({ scripts: { build: 'node -e "setTimeout(() => {}, 9000)"' } }),
    });

    const { told } = await solo('builder', [call('build')], {
      files: project,
      environment: { limits: { timeout_seconds: 1 } },
    });

    expect(told[0]).toContain('did not finish within 1 s');
  });

  it('is told when nothing says how to build', async () => {
    const { told } = await solo('builder', [call('build')]);

    expect(told).toEqual([expect.stringMatching(/^Error: There is no package.json or pyproject.toml/)]);
  });
});
