/** Rules beside the five promises, which can be read off the ledger and the world's records. */
import { LIVE_PARTITIONS } from '../../../shared/core/keys.js';
import { isActive } from '../../../shared/domain/subtask.js';
import { isAtRest } from '../../../shared/domain/task.js';
import type { Run } from './run.js';

export function* eventsAreWhole({ storage, stream, witness }: Run): Iterable<string> {
  for (const [taskId, commits] of storage.ledgers) {
    let seq = 0;
    for (const [index, { entry, first_event, events }] of commits.entries()) {
      if (entry.seq !== index + 1 || first_event !== seq + 1)
        yield `${taskId} has a gap before commit ${entry.seq}.`;
      for (const { type } of events) {
        seq += 1;
        if (!witness.published.has(`${taskId} ${seq}`) && !stream.setAside.has(entry))
          yield `Event ${seq}, ${type}, never reached the bus.`;
      }
    }
  }
}

export function* scheduleIsKept({ witness }: Run): Iterable<string> {
  for (const { task } of [...witness.histories.values()].flat()) {
    const active = task.graph.subtasks.filter(isActive).length;
    if (active > task.max_parallel)
      yield `${active} subtasks ran at once, over the limit of ${task.max_parallel}.`;
  }
  for (const { id, step, request } of witness.calls) {
    const { subtasks } = witness.taskAt(request.attribution.task, step)!.graph;
    const { depends_on } = subtasks.find((subtask) => subtask.id === request.attribution.subtask)!;
    const unmet = subtasks.find(
      (subtask) => depends_on.includes(subtask.id) && subtask.status !== 'completed',
    );
    if (unmet) yield `Call ${id} was made before its dependency ${unmet.id} had completed.`;
  }
}

export function* markersMatchTasks({ storage, witness }: Run): Iterable<string> {
  const markers = LIVE_PARTITIONS.flatMap((partition) => storage.query(partition));
  const marked = new Set<string>(markers.map(({ body }) => JSON.parse(body).task_id));
  for (const task of witness.tasks) {
    if (!isAtRest(task) && !marked.delete(task.task_id)) yield `${task.task_id} is live, but has no marker.`;
  }
  for (const taskId of marked) yield `${taskId} is not live, but still has a marker.`;
}

export function noHandlerBroke({ witness }: Run): Iterable<string> {
  return witness.errors;
}
