import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { answerTo, markerOf, readPrompt } from '../../bench/peers/protocol.js';
import { report } from '../../bench/peers/report.js';
import type { Row } from '../../bench/peers/results.js';
import { judge } from '../../bench/peers/targets.js';
import { inScratchFolder } from '../../bench/processes.js';

function bench(...args: string[]) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(process.execPath, ['--import', 'tsx', 'bench/peers/main.ts', ...args], (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

const rows = (variant: string, ...rates: number[]): Row[] =>
  rates.map((stepsPerSecond) => ({ suite: 'speed', workload: 'load', variant, figures: { stepsPerSecond } }));

describe("the peers' benchmark", { timeout: 300_000 }, () => {
  it('gets right outputs from Muster, also across a crash', async () => {
    const { code, stdout } = await bench(
      ...['--variants', 'bare,muster,muster-tuned', '--rounds', '1'],
      ...['--suites', 'speed,crash,storage', '--workloads', 'fan-out,uneven,store-50'],
    );

    expect(stdout).not.toContain('FAILED');
    expect(stdout).toMatch(/Fan-out: within 1\.25 of the bare loop .*(met|MISSED) by/);
    expect(stdout).toMatch(/\| muster +\| yes /);
    expect(stdout).toMatch(/50 steps, MB.*\n.*\n\| muster +\| 0\.[1-9]/);
    expect(code).toBe(0);
  });

  it('refuses an unknown variant, and a graph that is out of order', () =>
    inScratchFolder(async (folder) => {
      const subtasks = [{ id: 'a', depends_on: ['b'], seconds: 1 }];
      await writeFile(join(folder, 'bad.json'), JSON.stringify({ subtasks }));

      const [variant, graph] = await Promise.all([bench('--variants', 'mustard'), bench('--graphs', folder)]);

      expect(variant).toMatchObject({ code: 2, stderr: expect.stringContaining('Choose from bare, muster') });
      expect(graph).toMatchObject({ code: 2, stderr: expect.stringMatching(/bad\.json.*must come after/) });
    }));

  it('answers differently if an input is missing from a prompt', () => {
    const step = { id: 'b', dependsOn: ['a'], delayMs: 0, outputBytes: 64 };
    const input = answerTo({ ...step, id: 'a' }, []);
    const answer = (text: string) => answerTo(step, readPrompt(`${markerOf('run', step)}${text}`)!.inputs);

    expect(answer(`\n# Result of "a"\n${input}\n`)).toBe(answerTo(step, [input]));
    expect(answer(input.slice(0, -2))).not.toBe(answerTo(step, [input]));
  });

  it("holds Muster's median to the best peer's, and judges nothing that was not measured", () => {
    const verdicts = judge(
      [...rows('muster', 1, 80, 900), ...rows('bare', 100), ...rows('dbos', 50), ...rows('mastra', 90)],
      'muster',
    );

    expect(verdicts).toMatchObject([
      { value: 80, bound: 90, setBy: 'mastra', isMet: false },
      { value: 0.8, bound: 0.75, isMet: true },
    ]);
  });

  it('says that Muster beats every peer only if every peer ran', () => {
    const some = [...rows('muster', 100), ...rows('dbos', 50), ...rows('mastra', 80), ...rows('temporal', 9)];

    expect(report(some)).toMatch(/more than every peer .*\| unknown without langgraph \|/);
    expect(report([...some, ...rows('langgraph-fn', 70)])).toMatch(/more than every peer .*met by 25\.0%/);
  });
});
