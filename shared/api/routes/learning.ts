import { BUILT_IN_ROLES } from '../../agents/catalog.js';
import { NANO_PER_USD } from '../../domain/usage.js';
import { readLearningBudget, writeLearningBudget } from '../../learning/budget.js';
import { changeLearning, readLearning } from '../../learning/settings.js';
import { learningRequestSchema, learningSchema, type LearningView } from '../learning-schemas.js';
import { requireModels } from '../model-requirements.js';
import { route, type Caller, type Route } from '../route.js';

async function learningView({ ports, project }: Caller): Promise<LearningView> {
  const { cap, spent, isSpent, renews_ms } = await readLearningBudget(ports, project);
  return {
    ...(await readLearning(ports.records, project)),
    budget: cap,
    spent: { tokens: spent.tokens, cost_usd: spent.nano_usd / NANO_PER_USD },
    budget_spent: isSpent,
    renews_at: new Date(renews_ms).toISOString(),
  };
}

export const learningRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/learning',
    name: 'getLearning',
    summary: "Read the project's settings for learning, and what is spent of its budget",
    response: learningSchema,
    handle: (_, caller) => learningView(caller),
  }),
  route({
    method: 'put',
    path: '/learning',
    name: 'setLearning',
    summary: 'Turn learning on or off, or change its budget or settings; what is left out stays',
    role: 'admin',
    body: learningRequestSchema,
    response: learningSchema,
    async handle({ body: { budget, ...switches } }, caller) {
      const { ports, project } = caller;
      if (budget?.max_usd) await requireModels([...BUILT_IN_ROLES.keys()], () => true, caller);
      // The budget comes first, so that learning is never on without one.
      await writeLearningBudget(ports, project, budget);
      await changeLearning(ports.records, project, (settings) => Object.assign({}, settings, switches));
      return learningView(caller);
    },
  }),
];
