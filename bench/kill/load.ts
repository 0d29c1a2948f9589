/** Users who keep sending tasks through the SDK, and remember all that they were told. */
import type { MusterClient, TaskEvent, TaskRequest } from '../../clients/sdk/index.js';
import { CHECKS, TEST } from '../../test/support/sum-project.js';

export interface Acknowledged {
  readonly id: string;
  readonly idempotencyKey: string;
  readonly request: TaskRequest;
  /** As they were heard, while the server was being killed. */
  readonly events: TaskEvent[];
}

export interface Load {
  readonly tasks: readonly Acknowledged[];
  /** Resolves when the last user has heard its last task end. Rejects if any call fails for good. */
  readonly done: Promise<unknown>;
  /** Sends no more tasks. */
  readonly drain: () => void;
}

type Step = NonNullable<TaskRequest['plan']>['subtasks'][number];

/** Every plan ends in a subtask of this name, whose output is the task's. */
export const LAST = 'last';

function step(id: string, depends_on: string[] = [], instructions = 'Answer.', agent = 'analysis'): Step {
  return { id, agent, instructions, depends_on };
}

const ids = (count: number): string[] => Array.from({ length: count }, (_, index) => `s${index}`);

const CHAIN: TaskRequest = {
  goal: 'A chain',
  plan: { subtasks: [...ids(7), LAST].map((id, index) => step(id, ids(index).slice(-1))) },
};
const FAN_OUT: TaskRequest = {
  goal: 'A fan-out',
  plan: { subtasks: [step('first'), ...ids(12).map((id) => step(id, ['first'])), step(LAST, ids(12))] },
};
const TOOL_LOOPS: TaskRequest = {
  goal: 'Tool loops',
  plan: {
    subtasks: [...ids(2).map((id) => step(id, [], '[[search:6]]')), step(LAST, ids(2), '[[search:2]]')],
  },
};
const DOCUMENT: TaskRequest = {
  goal: 'A document that is reviewed and packaged',
  plan: { subtasks: [step(LAST, [], '[[write:notes.md]]', 'code')] },
};
const PROGRAM: TaskRequest = {
  goal: 'Code that is tested, reviewed and packaged',
  files: [TEST],
  checks: CHECKS,
  plan: { subtasks: [step(LAST, [], '[[write:sum.mjs]]', 'code')] },
};

/** Each user keeps to one kind of task, or all would soon be waiting for the slowest kind. */
const USERS = [CHAIN, CHAIN, FAN_OUT, TOOL_LOOPS, DOCUMENT, PROGRAM];

export function startLoad(client: MusterClient, signal: AbortSignal): Load {
  const tasks: Acknowledged[] = [];
  let isDraining = false;

  async function keepSending(request: TaskRequest, user: number): Promise<void> {
    for (let count = 0; !isDraining; count++) {
      const idempotencyKey = `user-${user}-task-${count}`;
      const { id } = await client.createTask(request, { idempotencyKey, signal });
      const events: TaskEvent[] = [];
      tasks.push({ id, idempotencyKey, request, events });
      for await (const event of client.watchTask(id, { signal })) {
        events.push(event);
        if (event.type === 'task.blocked') throw new Error(`${id} is blocked: ${JSON.stringify(events)}`);
        // Reading a transcript makes the API show replies that no prompt has quoted yet.
        if (event.type === 'execution.charged')
          await client.getExecution(id, event.data.execution_id, {}, { signal });
      }
    }
  }

  return { tasks, done: Promise.all(USERS.map(keepSending)), drain: () => (isDraining = true) };
}
