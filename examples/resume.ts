// Stops watching a task, and takes it up again as a restarted program would, with no event missed or repeated.
import { randomUUID } from 'node:crypto';
import { MusterClient, type TaskRequest } from 'muster-agents/sdk';

const muster = new MusterClient();

const request: TaskRequest = {
  goal: 'Explain long polling',
  plan: { subtasks: [{ id: 'explain', agent: 'analysis', instructions: 'Explain it in three sentences.' }] },
  budget: { max_tokens: 100_000 },
};

/** All that a program must store to survive its own restart. */
const saved = { idempotencyKey: randomUUID(), after: 0 };

async function follow(lastSeq: number): Promise<void> {
  // The same key gives the same task, so this starts one only the first time.
  const { id } = await muster.createTask(request, { idempotencyKey: saved.idempotencyKey });
  const events = muster.watchTask(id, {
    after: saved.after,
    onDisconnect: ({ message }) => console.error(message),
    onReconnect: () => console.error('Connected again.'),
  });
  for await (const { seq, type } of events) {
    console.log(`${seq} ${type}`);
    saved.after = seq;
    if (seq === lastSeq || type === 'task.blocked') return;
  }
}

await follow(2);
console.log(`Resuming after ${saved.after}`);
await follow(Infinity);
