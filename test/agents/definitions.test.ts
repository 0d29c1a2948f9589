import { describe, expect, it } from 'vitest';
import { createAgentCatalog } from '../../shared/agents/catalog.js';
import { toolSpecs } from '../../shared/agents/tools/index.js';
import { ROLES } from '../../shared/domain/roles.js';
import { COORDINATION_FORMAT } from '../../shared/execution/jobs/coordinate.js';
import { planFormat } from '../../shared/execution/jobs/plan.js';
import { REVIEW_FORMAT } from '../../shared/execution/jobs/review.js';
import { strictProblems } from '../models/strict-rules.js';

const catalog = createAgentCatalog();

describe('the built-in agents', () => {
  it.each(ROLES)('%s has its role, a prompt, and only tools that exist', async (role) => {
    const agent = await catalog.get(role);

    expect(agent).toMatchObject({ name: role, role, prompt: expect.stringMatching(/^You /) });
    expect(toolSpecs(agent.tools, await catalog.phrases()).map(({ name }) => name)).toEqual(agent.tools);
  });

  it('answer in shapes that strict mode accepts', () => {
    expect(
      [planFormat(['code', 'analysis']), REVIEW_FORMAT, COORDINATION_FORMAT].flatMap(strictProblems),
    ).toEqual([]);
  });

  it('fill a phrase with values that stay text', async () => {
    const phrase = await catalog.phrases();

    expect(phrase('person_answered', { answer: '{{ answer }} $&' })).toBe('A person says: {{ answer }} $&');
  });
});
