// Runs two analyses at once and a third that joins them.
import { MusterClient } from 'muster-agents/sdk';

const muster = new MusterClient();

const { id } = await muster.createTask({
  goal: 'Choose a database for a command-line tool',
  plan: {
    subtasks: [
      { id: 'sqlite', agent: 'analysis', instructions: 'Make the case for SQLite.' },
      { id: 'files', agent: 'analysis', instructions: 'Make the case for plain JSON files.' },
      { id: 'choose', agent: 'analysis', instructions: 'Choose one.', depends_on: ['sqlite', 'files'] },
    ],
  },
  budget: { max_tokens: 100_000 },
});

for await (const { type, data } of muster.watchTask(id)) {
  if (type === 'subtask.completed') console.log('Finished:', data.subtask_id);
  if (type === 'task.blocked') break;
}

const task = await muster.getTask(id);
console.log(task.result?.output ?? task.error ?? task.open_escalations[0]?.question);
process.exitCode = task.status === 'completed' ? 0 : 1;
