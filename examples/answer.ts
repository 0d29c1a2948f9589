// Answers an agent's questions as they come, so that its task can go on.
import { ConflictError, MusterClient } from 'muster-agents/sdk';

const muster = new MusterClient();

const instructions = 'Ask me which tone I want, with the escalate tool. Then suggest one name.';
const { id } = await muster.createTask({
  goal: 'Name a backup tool',
  plan: { subtasks: [{ id: 'name', agent: 'analysis', instructions }] },
  budget: { max_tokens: 100_000 },
});

let task = await muster.waitForTask(id);
while (task.open_escalations[0]?.kind === 'question') {
  const [{ id: escalationId, question }] = task.open_escalations;
  console.log('Asked:', question);
  try {
    await muster.resolveEscalation(escalationId, { answer: 'Plain, and easy to type.' });
  } catch (error) {
    // Someone else answered first, and their answer stands.
    if (!(error instanceof ConflictError)) throw error;
  }
  task = await muster.waitForTask(id);
}

console.log(task.result?.output ?? `The task is ${task.status}.`);
