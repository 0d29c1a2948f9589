import type { Api } from '../support/api.js';
import { APPROVE, planned, startMuster, step, turnOf, write, type Script } from '../support/muster.js';

export const cached = (id: string, depends_on: string[] = [], more: object = {}) =>
  step(id, depends_on, { cache: true, ...more });

/** Answers with its instructions and inputs, so that its output changes exactly when they do. */
export const echo: Script = (request) =>
  [...request.body.messages[1].content.matchAll(/(?:Do|Did) ([\w ]+)\./g)]
    .map(([, what]) => `Did ${what}.`)
    .join(' ');

/** Writes `notes.md`, and approves it. */
export const author: Script = (request) => {
  if (request.agent === 'reviewer') return APPROVE;
  return turnOf(request) === 0 ? write({ 'notes.md': '# Notes\n' }) : 'Written.';
};

export const WRITING = planned([cached('write', [], { agent: 'code' })]);

export async function cacheOf(muster: Api, kind: string) {
  return (await muster.get('/cache')).items.find((item: any) => item.kind === kind);
}

export async function startCaching(...setup: Parameters<typeof startMuster>) {
  const muster = await startMuster(...setup);
  /** The subtask of each call that the model has had for this task, in order. */
  const callersIn = (task: any) =>
    muster.model.requests.filter((call) => call.task === task.id).map((call) => call.subtask);
  return Object.assign(muster, {
    callersIn,
    /** Runs a task, and gives the subtasks that called the model. */
    callers: async (body: object) => [...new Set(callersIn(await muster.run(body)))].sort(),
  });
}
