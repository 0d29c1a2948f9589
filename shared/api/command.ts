import type { Command } from '../domain/decide-command.js';
import type { Task } from '../domain/task.js';
import { derivedId } from '../hash.js';
import { requestKeyOf } from './request-key.js';
import type { Caller } from './route.js';

/** Gives a task a command. A repeat under the same `Idempotency-Key` gets the task as it now stands. */
export function giveCommand(task_id: string, command: Command, caller: Caller): Promise<Task> {
  const { tasks, project, key } = caller;
  const requestKey = requestKeyOf(caller);
  const receipt =
    requestKey === undefined
      ? undefined
      : { key: derivedId(key.id, requestKey), request: derivedId(JSON.stringify(command)) };
  return tasks.update({ project, task_id }, { command }, receipt);
}
