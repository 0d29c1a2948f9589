/** Rules beside the five promises, which can be read off the ledger and the world's records. */
import { keys, LIVE_PARTITIONS } from '../../../shared/core/keys.js';
import { subtaskOf } from '../../../shared/domain/graph.js';
import { isActive, isDone } from '../../../shared/domain/subtask.js';
import { isAtRest } from '../../../shared/domain/task.js';
import type { Run } from './run.js';

export function* eventsAreWhole({ storage, stream, witness }: Run): Iterable<string> {
  for (const [taskId, commits] of storage.ledgers) {
    const acts = commits.flatMap(({ events }) =>
      events.flatMap((event) => (event.type === 'chat.acted' ? `${event.turn}.${event.action}` : [])),
    );
    if (new Set(acts).size < acts.length) yield `An action of ${taskId}'s chat was taken twice.`;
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

export function* scheduleIsKept({ storage, witness }: Run): Iterable<string> {
  for (const { task } of [...witness.histories.values()].flat()) {
    const active = task.graph.subtasks.filter(isActive).length;
    if (active > task.max_parallel)
      yield `${active} subtasks ran at once, over the limit of ${task.max_parallel}.`;
  }
  const queuedAt = new Map<string, number>();
  for (const { entry, step, events } of [...storage.ledgers.values()].flat()) {
    for (const event of events) {
      if (event.type === 'chat.asked') queuedAt.set(event.execution_id, step);
      if (event.type !== 'subtask.queued') continue;
      const { graph } = witness.taskAt(entry.task_id, step)!;
      const unmet = subtaskOf(graph, event.subtask_id).depends_on.find((id) => !isDone(subtaskOf(graph, id)));
      if (unmet) yield `${event.subtask_id} was dispatched before its dependency ${unmet} had completed.`;
      if (!queuedAt.has(event.execution_id)) queuedAt.set(event.execution_id, step);
    }
  }
  for (const { id, step, request } of witness.calls) {
    if (step < (queuedAt.get(request.attribution.execution) ?? Infinity))
      yield `Call ${id} was made for an execution that the ledger had not dispatched.`;
  }
}

export function* capHolds({ storage, witness, maxRunning = Infinity, cameToRest }: Run): Iterable<string> {
  const active = new Map<string, number>();
  for (const { step, task } of [...witness.histories.values()].flat().sort((a, b) => a.step - b.step)) {
    active.set(task.task_id, task.graph.subtasks.filter(isActive).length);
    const total = [...active.values()].reduce((sum, count) => sum + count);
    if (total > maxRunning) yield `At step ${step}, ${total} executions ran, over the cap of ${maxRunning}.`;
  }
  const { held = 0 } = storage.counters(keys.places(0));
  if (cameToRest && held !== 0) yield `At rest, ${held} places are still held.`;
  if (cameToRest && storage.query(keys.line(0)).length > 0) yield 'At rest, a task is still in the line.';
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
