/** Needs Docker or Podman, and in TEST_IMAGE the name of a local image that has `sh`, `env` and `node`. */
import { describe, expect, it } from 'vitest';
import { solo } from '../agents/support.js';
import { plantCanaries } from '../sandbox/canaries.js';
import { download, write } from '../support/muster.js';
import { BROKEN, CHECKS, SUM, TEST } from '../support/sum-project.js';
import { aSandbox } from './harness.js';

const image = process.env.TEST_IMAGE;
const canaries = await plantCanaries();
const { run } = aSandbox();

describe.runIf(image)('in a real container', () => {
  const environment = { image };

  it('a fix is proved by the test that it turned green', async () => {
    const files = [TEST, { path: 'sum.mjs', content: BROKEN }];

    const { task } = await solo('code', [write({ 'sum.mjs': SUM })], { files, checks: CHECKS, environment });

    expect((await download(task)).manifest).toMatchObject({
      checks: [{ isolation: expect.stringMatching(/^(docker|podman)$/) }],
      tests: { turned_green: ['sum.test.mjs > adds two numbers'] },
    });
  });

  it('code reaches no key, no file outside and no server of the test', async () => {
    const prowled = await run({ 'prowler.mjs': canaries.prowler }, 'node prowler.mjs', { environment });

    expect(prowled).toMatchObject({ passed: true, output: expect.stringMatching(/^\[\]$/m) });
    expect(await canaries.disturbed()).toEqual([]);
  });

  it('a command hands on its files', async () => {
    const { produced } = await run({}, 'echo 1 > made', { environment, isCommand: true });

    expect(produced).toEqual([{ path: 'made', bytes: Buffer.from('1\n'), executable: false }]);
  });

  it('a check is held to its time and memory', async () => {
    const within = (limits: object, code: string) =>
      run({}, `node -e "${code}"`, { environment: { image, limits } });

    const slow = await within({ timeout_seconds: 3 }, 'setTimeout(() => {}, 60000)');
    const large = await within({ memory_mb: 128 }, 'Buffer.alloc(4e8, 1)');

    expect(slow.reason).toMatch(/did not finish within 3 s/);
    expect(slow.duration_ms).toBeLessThan(10_000);
    expect(large.reason).toMatch(/128 MB/);
  });

  it('a program that the image lacks is a broken set-up', async () => {
    expect(await run({}, 'no-such-tool', { environment })).toMatchObject({ isBroken: true });
  });
});
