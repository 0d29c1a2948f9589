import { BUILT_IN_ROLES } from '../../agents/catalog.js';
import { setSubscribed } from '../../bus/subscriptions.js';
import { NANO_PER_USD } from '../../domain/usage.js';
import { isLearningBudgetSpent, readLearningBudget, writeLearningBudget } from '../../learning/budget.js';
import { changeLearning, readLearning } from '../../learning/settings.js';
import { requireModels } from '../new-task/require-models.js';
import { route, type Caller, type Route } from '../route.js';
import {
  learningRequestSchema,
  learningSchema,
  ratingRequestSchema,
  type LearningView,
} from '../schemas/learning.js';
import { taskSchema } from '../schemas/task.js';
import { taskView } from '../views/tasks.js';

async function learningView({ ports, project }: Caller): Promise<LearningView> {
  const { cap, spent, renews_ms } = await readLearningBudget(ports, project);
  return {
    ...(await readLearning(ports.records, project)),
    budget: cap,
    spent: { tokens: spent.tokens, cost_usd: spent.nano_usd / NANO_PER_USD },
    budget_spent: await isLearningBudgetSpent(ports, project),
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
      // In this order, learning is never on without its budget or its events.
      await writeLearningBudget(ports, project, budget);
      if (switches.enabled) await setSubscribed(ports.records, project, 'learner', true);
      await changeLearning(ports.records, project, (settings) => Object.assign({}, settings, switches));
      if (switches.enabled === false) await setSubscribed(ports.records, project, 'learner', false);
      return learningView(caller);
    },
  }),
  route({
    method: 'post',
    path: '/tasks/{task_id}/rate',
    name: 'rateTask',
    summary: "Rate a finished task; a key's later rating replaces its earlier one",
    body: ratingRequestSchema,
    response: taskSchema,
    async handle({ params: { task_id }, body }, caller) {
      const { tasks, project, key } = caller;
      const command = { type: 'rate', rating: { ...body, key_id: key.id } } as const;
      return taskView(await tasks.update({ project, task_id }, { command }), caller);
    },
  }),
];
