import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { planned, step } from '../support/muster.js';
import { aUser } from './user.js';

describe('muster schedules', () => {
  it("points to a file's fault, saves the shipped example, and fires a schedule with no server", async () => {
    const user = await aUser(() => 'Explained.');
    const weekly = readFileSync('examples/schedules/weekly-report.yaml', 'utf8');
    const explain = planned([step('a')], {
      goal: 'Explain {{ event.data.error }}',
      on: { types: ['task.failed'] },
    });
    const put = (name: string, text: string) =>
      user.muster(['schedules', 'put', name, user.write(`${name}.yaml`, text)]);

    expect((await put('weekly', weekly.replace('sources:', 'source:'))).stderr).toMatch(
      /weekly\.yaml:12:\d+: inputs\.source/,
    );
    expect((await put('weekly', weekly)).stderr).toMatch(/Saved weekly\. Next firing: [^]*muster serve/);
    await put('explain', JSON.stringify(explain));
    const fired = await user.muster([
      'schedules',
      'fire',
      'explain',
      '--event-data',
      '{"error": "a full disk"}',
    ]);

    expect(await user.paste(fired.stderr)).toMatchObject({ code: 0, stdout: 'Explained.' });
    expect(JSON.stringify(user.requests[0]?.body)).toContain('Explain a full disk');
    expect((await user.muster(['schedules', 'list'])).stdout).toMatch(
      new RegExp(
        `explain +on task.failed +on an event +started: ${fired.stdout.trim()}\nweekly +0 9 \\* \\* MON \\(Europe/Paris\\)`,
      ),
    );
  });
});
