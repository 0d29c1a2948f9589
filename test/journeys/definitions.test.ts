import { describe, expect, it } from 'vitest';
import { lastMessage, planned, step, turnOf } from '../support/muster.js';
import { startJourney } from './support/journey.js';

const DAY_MS = 86_400_000;

const poet = (mood: string) => `---
role: research
skills: [verse]
output_schema:
  type: object
  properties: { line: { type: string, pattern: '^[A-Z]' } }
  required: [line]
---
You are a ${mood} poet. {{ templates.style }}
`;

describe("a project's own agents", () => {
  it('are planned with, held to their schema, and kept by a task through edits, removal and the janitor', async () => {
    const muster = await startJourney((request) => {
      if (request.agent === 'planner')
        return JSON.stringify({ subtasks: [step('a', [], { agent: 'poet' })] });
      const line = request.body.messages[0].content;
      return turnOf(request) === 0 ? '{"line": "lower case"}' : `Here: ${JSON.stringify({ line })}`;
    });
    const asYaml = { 'content-type': 'application/yaml' };
    await muster.put('/templates/style', { text: 'Rhyme.' });
    await muster.put('/templates/title_goal', { text: 'Commission' });
    await muster.put('/agents/planner', { prompt: 'You plan poems.' });
    const fromWindows = Buffer.from(`\uFEFF${poet('merry').replaceAll('\n', '\r\n')}`, 'utf16le');
    expect((await muster.request('PUT', '/agents/poet', fromWindows, asYaml)).body).toMatchObject({
      version: 1,
      source: poet('merry'),
    });
    const early = await muster.post('/tasks', { goal: 'A poem', paused: true });

    const refusal = await muster.request(
      'PUT',
      '/agents/poet',
      'role: research\ntools: [run_command]\nprompt: x',
    );
    expect(refusal.body.errors).toMatchObject([
      { line: 2, column: 9, message: expect.stringContaining('role code') },
    ]);
    await muster.post('/definitions', {
      files: [
        { path: 'poet.md', text: poet('gloomy') },
        { path: 'templates/style.md', text: 'Do not rhyme.' },
      ],
      prune: true,
    });
    const late = await muster.run(planned([step('a', [], { agent: 'poet' })]));
    expect(late.result.output).toBe('{"line":"You are a gloomy poet. Do not rhyme."}');
    expect((await muster.get('/agents/poet/diff')).diff).toContain('\n+You are a gloomy poet.');

    await muster.delete('/agents/poet');
    await muster.host.runJanitorLater(2 * DAY_MS);
    await muster.post(`/tasks/${early.id}/resume`);

    expect((await muster.finished(early.id)).result.output).toBe('{"line":"You are a merry poet. Rhyme."}');
    const [planning, , correction] = muster.model.requests.filter(({ task }) => task === early.id);
    expect(planning!.body.messages[0].content).toBe('You plan poems.');
    expect(lastMessage(planning)).toMatch(
      /- poet: You are a merry poet.*its skills: verse[^]*# Commission\nA poem/,
    );
    expect(lastMessage(correction)).toContain('line: must match pattern');
    expect(await muster.post('/agents/poet/restore', { version: 1 })).toMatchObject({ version: 3 });
    expect((await muster.owner.request('GET', '/agents/poet')).status).toBe(404);
  });
});
