/** However often a request for a task is sent under one `Idempotency-Key`, it makes one task. */
import { randomUUID } from 'node:crypto';
import type { NewTask } from '../../domain/decide.js';
import type { Task, TaskSpec } from '../../domain/task.js';
import { MusterError } from '../../errors.js';
import { derivedId, sha256 } from '../../hash.js';
import { requestKeyOf } from '../request-key.js';
import type { Caller } from '../route.js';

export type Identity = Pick<TaskSpec, 'project' | 'task_id' | 'request_sha256'>;

export const taskIdFor = (project: string, requestKey: string): string =>
  `task_${derivedId(project, requestKey)}`;

/** The key derives the task's id, so that the first commit's put is the whole check. */
export async function createOnce(
  request: object,
  caller: Caller,
  build: (identity: Identity) => Promise<NewTask>,
): Promise<Task> {
  const { tasks, project } = caller;
  const key = requestKeyOf(caller);
  const identity = {
    project,
    task_id: taskIdFor(project, key ?? randomUUID()),
    request_sha256: sha256(JSON.stringify(request)),
  };
  const earlier = key === undefined ? undefined : await tasks.log.loadRemains(identity);
  if (earlier === 'erased' || earlier?.task.deleted)
    throw new MusterError(
      'idempotency_conflict',
      'This Idempotency-Key made a task that was deleted. Use a new key.',
    );
  return requireSameRequest(
    earlier?.task ?? (await tasks.create(await build(identity))),
    identity.request_sha256,
  );
}

function requireSameRequest(task: Task, requestSha256: string): Task {
  if (task.request_sha256 === requestSha256) return task;
  throw new MusterError(
    'idempotency_conflict',
    `This Idempotency-Key made ${task.task_id} from another request. Use a new key.`,
  );
}
