import { expect, it } from 'vitest';
import type { TaskStore } from '../../shared/core/task-store.js';
import type { Task } from '../../shared/domain/task.js';
import { readJournals } from '../../shared/learning/teaching/journals.js';

const remembered = { name: 'tool', value: { tool: 'remember', text: '', note: 'Invoices are in euros.' } };
const compacted = { name: 'compaction', value: [{ messages: 4, told: '', log: '' }] };
const fetched = { name: 'tool', value: { tool: 'fetch_url', text: '' } };

/** Of a task with no files, whose one execution took these steps. */
async function exposureAfter(...steps: object[]): Promise<string | null> {
  const subtasks = [{ id: 'a', executions: [{ id: 'one', agent: 'analysis' }] }];
  const task = { project: 'acme', supplied: null, checks: [], graph: { subtasks } };
  const bodies = steps.map((step) => JSON.stringify({ v: 1, type: 'step', duration_ms: 0, ...step }));
  const tasks = {
    log: { archives: { journals: () => Promise.resolve({ one: bodies }) } },
    contents: { of: () => ({ unpack: (body: string) => Promise.resolve(JSON.parse(body) as unknown) }) },
  };
  const { signal } = new AbortController();
  return (await readJournals(task as unknown as Task, tasks as unknown as TaskStore, signal)).exposure;
}

it('does not take the compaction of a long loop for outside text', async () => {
  expect(await exposureAfter(compacted, remembered)).toBeNull();
});

it('still counts outside text that a compaction has since replaced', async () => {
  expect(await exposureAfter(fetched, compacted, remembered)).toBe('An agent in the task used fetch_url.');
});
