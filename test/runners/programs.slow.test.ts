import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ADAPTER_NAMES } from '../../clients/cli/runner/adapters/index.js';
import { findChanges } from '../../clients/cli/runner/files.js';
import { describeProgram, parseProfiles } from '../../clients/cli/runner/profiles.js';
import { runProgram } from '../../clients/cli/runner/run-program.js';
import { sha256 } from '../../shared/hash.js';
import { aFolder, isRunning, scriptProgram, type Act } from './support/programs.js';

const ORDER = {
  v: 1,
  kind: 'program',
  prompt: 'Write a.txt.',
  access: 'write',
  commands: true,
  model: null,
  max_tokens: 10_000,
  max_usd: 2,
  timeout_seconds: 50,
} as const;

const profileOf = (name: string, profile: object) =>
  parseProfiles({ programs: { [name]: profile } }, 'The test').programs.get(name)!;

async function run(adapter: string, act: Act, settings = {}, order = {}) {
  const program = await scriptProgram(() => act);
  const surroundings = { folder: aFolder(), signal: new AbortController().signal, onTool: () => {} };
  const result = await runProgram(
    profileOf(adapter, program.profile(settings)),
    { ...ORDER, ...order },
    surroundings,
  );
  return { ...result, call: program.calls[0]!, pids: program.calls.flatMap(({ pids }) => pids) };
}

describe.each(ADAPTER_NAMES)('the adapter for %s', (adapter) => {
  it('gives the answer, the tool events and what was spent, past a stray line', async () => {
    const act = { write: { 'a.txt': 'x' }, raw: 'An update is available.\n', answer: 'Done.' };

    const { ending, tools, spent, call } = await run(adapter, act);

    expect(ending).toEqual({ answer: 'Done.' });
    expect(tools).toEqual([{ name: expect.any(String), detail: 'a.txt' }]);
    const cost_usd = adapter === 'codex' ? null : 0.25;
    expect(spent).toMatchObject({ input_tokens: 1000, output_tokens: 50, cost_usd, complete: true });
    expect(call.prompt).toBe(ORDER.prompt);
  });

  it("gives the provider's refusal as an error that cost nothing", async () => {
    const { ending, spent } = await run(adapter, { error: 'No such model' });

    expect(ending).toEqual({ error: { code: 'program_failed', message: 'No such model' } });
    expect(spent).toMatchObject({ input_tokens: 0, complete: true });
  });
});

describe('a program that goes wrong', () => {
  it.each<[string, Act, object, string]>([
    ['hung', { then: 'hang' }, { idle_seconds: 1.5 }, 'no event for 1.5 s'],
    ['timed_out', { then: 'chatter' }, { timeout_seconds: 1.5 }, 'within 1.5 s'],
    ['crashed', { then: 'crash' }, { env: {} }, 'SIGKILL. Out of memory'],
    ['bad_output', { raw: '\x00\x1b[2J<html>\n'.repeat(200), then: 'hang' }, {}, 'printed no events'],
    [
      'bad_output',
      { raw: '{"type":"result","is_error":"no"}\n', then: 'hang' },
      {},
      '"result" event has an unknown shape',
    ],
    ['bad_output', { raw: '{"type":"resu' }, { env: {} }, 'no answer. It printed: {"type":"resu'],
    [
      'over_budget',
      { write: { a: '' }, usage: { input: 10_001, output: 0, usd: 0 }, then: 'hang' },
      {},
      '10000 tokens',
    ],
  ])('ends as %s, with its spend unknown and no process left: %#', async (code, act, settings, words) => {
    const { ending, spent, pids } = await run('claude-code', act, { env: { FAKE_CHILD: '1' }, ...settings });

    expect(ending).toEqual({ error: { code, message: expect.stringContaining(words) } });
    expect(spent.complete).toBe(false);
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });

  it('costs nothing if it cannot be started, and is not offered', async () => {
    const missing = { command: ['/no/such/program'] };

    const { ending, spent } = await run('codex', {}, missing);

    expect(ending).toEqual({
      error: { code: 'not_started', message: expect.stringContaining('/no/such/program') },
    });
    expect(spent.complete).toBe(true);
    await expect(describeProgram('codex', profileOf('codex', missing))).rejects.toThrow('does not start');
  });
});

describe('a profile', () => {
  it('passes on the cap and the model, and lets commands run only if both it and the order allow them', async () => {
    const order = { model: 'haiku', max_usd: 0.5 };

    const held = await run('claude-code', { answer: '' }, {}, order);
    const free = await run('claude-code', { answer: '' }, { allow_commands: true }, order);
    const forbidden = await run('claude-code', { answer: '' }, { allow_commands: true }, { commands: false });

    expect(forbidden.call.args.join()).not.toContain('Bash');
    expect(held.call.args.join(' ')).toMatch(/--max-budget-usd 0.5 .*--model haiku/);
    expect([held.call.args.join().includes('Bash'), held.isolation]).toEqual([
      false,
      'claude-code permissions',
    ]);
    expect([free.call.args.join().includes('Bash'), free.isolation]).toEqual([true, 'none']);
  });

  it('is refused with the field that is wrong', () => {
    const parse = (programs: object) => () => parseProfiles({ programs }, 'runner.yaml');

    expect(parse({ fast: {} })).toThrow('runner.yaml: programs.fast.adapter: give one of claude-code');
    expect(parse({ 'a b': {} })).toThrow('programs.a b: give a name of letters');
    expect(parse({ codex: { timeout_seconds: 0 } })).toThrow('programs.codex.timeout_seconds');
  });
});

describe("a run's changes", () => {
  function folderWith(files: Record<string, string>) {
    const folder = aFolder();
    const write = (path: string, text: string | Buffer) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    };
    const given = Object.entries(files).map(([path, text]) => {
      write(path, text);
      return { path, sha256: sha256(text), bytes: text.length, executable: false, blob: '', offset: 0 };
    });
    return { folder, given, write };
  }

  it('are the edits, deletions and run bits, and never a link, a cache or an ignored file', async () => {
    const before = {
      '.gitignore': 'out/',
      same: '1',
      edited: '1',
      gone: '1',
      tool: '1',
      'node_modules/given.js': '1',
    };
    const { folder, given, write } = folderWith(before);
    for (const path of ['edited', 'new/file', 'out/built.js', 'node_modules/x.js', '.git/HEAD'])
      write(path, '2');
    rmSync(join(folder, 'gone'));
    chmodSync(join(folder, 'tool'), 0o755);
    symlinkSync(folderWith({ secret: 'x' }).folder, join(folder, 'link'));

    expect(await findChanges(folder, given)).toEqual([
      { path: 'gone', base64: null, executable: false },
      { path: 'edited', base64: btoa('2'), executable: false },
      { path: 'tool', base64: btoa('1'), executable: true },
      { path: 'new/file', base64: btoa('2'), executable: false },
    ]);
  });

  it('are refused past their limit', async () => {
    const { folder, write } = folderWith({});
    write('dump.bin', Buffer.alloc(21 * 2 ** 20));

    await expect(findChanges(folder, [])).rejects.toThrow('List output such as dump.bin in .gitignore');
  });
});
