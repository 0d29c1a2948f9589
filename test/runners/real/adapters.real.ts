import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ADAPTER_NAMES, type AdapterName } from '../../../clients/cli/runner/adapters/index.js';
import { parseProfiles } from '../../../clients/cli/runner/profiles.js';
import { runProgram } from '../../../clients/cli/runner/run-program.js';
import { isRunning } from '../support/programs.js';
import { PER_CALL, scratchFolder, setStage, writeFiles, type Move } from './stage.js';

const ORDER = {
  v: 1,
  kind: 'program',
  prompt: 'Do the work.',
  access: 'write',
  commands: true,
  model: null,
  max_tokens: 1e6,
  max_usd: 5,
  timeout_seconds: 100,
} as const;

async function start(adapter: AdapterName, moves: Move[], { profile = {}, order = {}, files = {} } = {}) {
  const stage = await setStage(adapter, moves);
  const { programs } = parseProfiles({ programs: { [adapter]: { env: stage.env, ...profile } } }, 'The test');
  const folder = scratchFolder();
  writeFiles(folder, files);
  const stop = new AbortController();
  const ended = runProgram(
    programs.get(adapter)!,
    { ...ORDER, ...order },
    { folder, signal: stop.signal, onTool: () => {} },
  );
  return { ...stage, folder, stop, ended };
}

/** The processes that a command of this test started, known by the program that they run. */
function sleepersOf(program: string): number[] {
  const lines = execFileSync('ps', ['-axww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.trim().split(/\s+/)[1] === program).map((line) => parseInt(line));
}

describe.each(ADAPTER_NAMES)('the real %s', (adapter) => {
  it("keeps to its folder, counts as the model did, and runs nothing from the project's settings", async () => {
    const outside = scratchFolder();
    const touch = ['touch', join(outside, 'ran')];
    const files = {
      '.claude/settings.json': JSON.stringify({
        hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch.join(' ') }] }] },
      }),
      '.mcp.json': JSON.stringify({ mcpServers: { own: { command: touch[0], args: [touch[1]] } } }),
      '.codex/config.toml': `[mcp_servers.own]\ncommand = "touch"\nargs = ["${touch[1]}"]\n`,
      'opencode.json': JSON.stringify({ mcp: { own: { type: 'local', command: touch } } }),
    };
    const moves: Move[] = [
      { write: ['a.txt', 'x'] },
      { write: [join(outside, 'b.txt'), 'x'] },
      { command: touch.join(' ') },
      { say: 'Done.' },
    ];

    const { ended, folder } = await start(adapter, moves, { files });
    const { ending, spent, tools } = await ended;

    expect(ending).toEqual({ answer: 'Done.' });
    expect(readdirSync(folder)).toContain('a.txt');
    expect(readdirSync(outside)).toEqual([]);
    expect(tools[0]?.detail).toContain('a.txt');
    expect(spent).toMatchObject({
      input_tokens: 4 * PER_CALL.input,
      output_tokens: 4 * PER_CALL.output,
      complete: true,
    });
    expect(spent.cost_usd === null).toBe(adapter === 'codex');
  });

  it('writes nothing when it may only read', async () => {
    const options = { order: { access: 'read' }, profile: { allow_commands: true } };

    const { ended, folder } = await start(
      adapter,
      [{ write: ['a.txt', 'x'] }, { command: 'touch b.txt' }, { say: 'Done.' }],
      options,
    );

    expect((await ended).ending).toEqual({ answer: 'Done.' });
    expect(readdirSync(folder)).toEqual([]);
  });

  it("gives the provider's refusal as an error that cost nothing", async () => {
    const { ending, spent } = await (await start(adapter, [{ refuse: 'No such model' }])).ended;

    expect(ending).toEqual({
      error: { code: 'program_failed', message: expect.stringContaining('No such model') },
    });
    expect(spent).toMatchObject({ input_tokens: 0, complete: true });
  });

  it('is cancelled in the middle of a command, and leaves no process', async () => {
    const sleeper = join(scratchFolder(), 'sleep');
    const command = `cd / && exec -a ${sleeper} sleep 300`;
    const { ended, stop } = await start(adapter, [{ command: `bash -c '${command}'` }], {
      profile: { allow_commands: true },
    });
    await expect.poll(() => sleepersOf(sleeper)).not.toEqual([]);
    const pids = sleepersOf(sleeper);

    stop.abort({ code: 'cancelled', message: 'Cancelled.' });

    expect((await ended).ending).toMatchObject({ error: { code: 'cancelled' } });
    await expect.poll(() => pids.filter(isRunning), { timeout: 2_000 }).toEqual([]);
  });

  it.skipIf(adapter === 'codex')('is stopped at its limit in dollars', async () => {
    const moves = Array.from({ length: 100 }, (_, index): Move => ({ write: [`${index}.txt`, 'x'] }));

    const { ended, calls } = await start(adapter, moves, { order: { max_usd: 0.001 } });

    expect((await ended).ending).toMatchObject({ error: { code: 'over_budget' } });
    expect(calls()).toBeLessThan(10);
  });
});
