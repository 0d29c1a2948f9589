// Starts a task paused, reorders it, runs one subtask, changes the rest of the plan, and lets it finish.
import { MusterClient } from 'muster-agents/sdk';

const muster = new MusterClient();

const { id } = await muster.createTask({
  goal: 'Decide whether to move our sessions from Redis to Postgres',
  plan: {
    subtasks: [
      { id: 'gains', agent: 'analysis', instructions: 'List what we would gain.' },
      { id: 'risks', agent: 'analysis', instructions: 'List what could go wrong.' },
    ],
  },
  budget: { max_tokens: 100_000 },
  paused: true,
});

await muster.prioritizeSubtask(id, 'risks', { priority: 10 });
await muster.stepTask(id);
const { subtasks } = await muster.waitForTask(id);
const done = subtasks.filter(({ status }) => status === 'completed');
console.log('After one step:', done.map((subtask) => subtask.id).join(', '));

await muster.editPlan(id, {
  subtasks: [
    { id: 'summary', agent: 'analysis', instructions: 'Weigh them.', depends_on: ['gains', 'risks'] },
  ],
});
await muster.resumeTask(id);

const task = await muster.waitForTask(id);
console.log(task.result?.output ?? `The task is ${task.status}.`);
