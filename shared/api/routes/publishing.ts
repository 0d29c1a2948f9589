import { isUnderWay, requirePublishable } from '../../domain/publish-later.js';
import { targetSchema } from '../../domain/target.js';
import { invalidInput } from '../../errors.js';
import { giveCommand } from '../command.js';
import { targetProblems } from '../new-task/require-integrations.js';
import { repeatableHeaders } from '../request-key.js';
import { route, type Route } from '../route.js';
import { taskSchema } from '../schemas/task.js';
import { taskView } from '../views/tasks.js';

export const publishingRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/tasks/{task_id}/publish',
    name: 'publishTask',
    summary:
      'Publish a finished task, which runs again until that is done. Text is first saved as a file and reviewed',
    headers: repeatableHeaders,
    body: targetSchema,
    response: taskSchema,
    async handle({ params: { task_id }, body: target }, caller) {
      const { task } = await caller.tasks.require({ project: caller.project, task_id });
      if (isUnderWay(task, target)) return taskView(task, caller);
      requirePublishable(task);
      const prospect = { commit: task.source?.commit ?? null, input: task.read ?? null };
      const problems = await targetProblems(target, prospect, caller);
      if (problems.length > 0) throw invalidInput(problems);
      return taskView(await giveCommand(task_id, { type: 'publish', target }, caller), caller);
    },
  }),
];
