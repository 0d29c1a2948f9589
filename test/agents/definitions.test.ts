import { mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createAgentCatalog } from '../../shared/agents/catalog.js';
import { TOOLS } from '../../shared/agents/tools/registry.js';
import { CHAT_FORMAT } from '../../shared/execution/jobs/chat.js';
import { COORDINATION_FORMAT } from '../../shared/execution/jobs/coordinate.js';
import { planFormat } from '../../shared/execution/jobs/plan.js';
import { REVIEW_FORMAT } from '../../shared/execution/jobs/review.js';
import { strictProblems } from '../models/strict-rules.js';

const catalog = createAgentCatalog();
const roles = await catalog.roles();

describe('the built-in agents', () => {
  it.each([...roles])('%s has its role, a prompt, and only tools that exist', async (name, role) => {
    const agent = await catalog.get(name);

    expect(agent).toMatchObject({ name, role, prompt: expect.stringMatching(/^You /) });
    const phrase = await catalog.phrases();
    // An integration's tools come with its adapter.
    const own = agent.tools.filter((tool) => tool !== `${name}__*`);
    expect(own.filter((tool) => TOOLS.has(tool) && phrase(`tool_${tool}`))).toEqual(own);
    expect(agent.tools).toEqual(expect.arrayContaining(agent.hands_on));
    // Only that role's function can reach the sandbox.
    if (agent.finishes_when || agent.tools.some((tool) => TOOLS.get(tool)?.needs === 'sandbox'))
      expect(role).toBe('code');
  });

  it('are read again after a reading that failed, and only then', async () => {
    const home = mkdtempSync(join(tmpdir(), 'muster-agents-'));
    onTestFinished(() => rmSync(home, { recursive: true }));
    const late = createAgentCatalog(pathToFileURL(join(home, 'link/')));
    const read = async () =>
      (await Promise.allSettled([late.get('code'), late.list(), late.templates(), late.workflows()])).map(
        ({ status }) => status,
      );

    expect(await read()).toEqual(Array(4).fill('rejected'));
    await Promise.allSettled([...roles.keys()].map((name) => late.get(name)));
    symlinkSync(resolve('shared/agents/definitions'), join(home, 'link'));
    expect(await read()).toEqual(Array(4).fill('fulfilled'));
    rmSync(join(home, 'link'));
    expect(await read()).toEqual(Array(4).fill('fulfilled'));
  });

  it('are the Markdown files of their folder', () => {
    const files = readdirSync('shared/agents/definitions').filter((file) => file.endsWith('.md'));

    expect(files.sort()).toEqual([...roles.keys()].map((name) => `${name}.md`).sort());
  });

  it('can be told of every tool: if not, add tool_NAME to shared/agents/definitions/tool-phrases.yaml', async () => {
    const phrases = await catalog.templates();

    expect([...TOOLS.keys()].filter((name) => !phrases.has(`tool_${name}`))).toEqual([]);
  });

  it('answer in shapes that strict mode accepts', () => {
    expect(
      [planFormat(['code', 'analysis']), REVIEW_FORMAT, COORDINATION_FORMAT, CHAT_FORMAT].flatMap(
        strictProblems,
      ),
    ).toEqual([]);
  });

  it('fill a phrase with values that stay text', async () => {
    const phrase = await catalog.phrases();

    expect(phrase('person_answered', { answer: '{{ answer }} $&' })).toBe('A person says: {{ answer }} $&');
  });
});
