/** The promises that nothing is lost, nothing is bought twice and nothing hangs. */
import { openTurn } from '../../../shared/domain/chat.js';
import { isActive } from '../../../shared/domain/subtask.js';
import { isFinished, openEscalations, type Task } from '../../../shared/domain/task.js';
import { isAcknowledged, isRefused, type Exchange } from '../actors/person.js';
import type { Run } from './run.js';

const isRejected = (exchange: Exchange): boolean => isRefused(exchange) && exchange.reply?.status !== 409;

export function* nothingIsLost({ witness, submissions, commands, projectCaps }: Run): Iterable<string> {
  const idOfKey = new Map<string, string>();
  for (const { key, request, reply, endedStep } of submissions.filter(isAcknowledged)) {
    const { id } = reply!.body;
    if (witness.taskAt(id, endedStep)?.goal !== request.goal)
      yield `"${request.goal}" was acknowledged as ${id}, but the ledger did not hold it.`;
    if ((idOfKey.get(key) ?? id) !== id) yield `One idempotency key made two tasks.`;
    idOfKey.set(key, id);
  }

  for (const command of commands) {
    const { path, task_id, holds, isUnsound = () => false, reply, sentStep, endedStep } = command;
    const meanwhile = witness.histories
      .get(task_id)!
      .filter(({ step }) => step > sentStep && step <= endedStep);
    const states = [
      witness.taskAt(task_id, sentStep)!,
      ...meanwhile.flatMap(({ afterEachEvent }) => afterEachEvent),
    ];
    if (isRejected(command) && !states.some(isUnsound)) yield `${path} was refused: ${reply!.body.detail}`;
    if (!isAcknowledged(command)) continue;
    if (!states.some(holds)) yield `${path} was acknowledged, but the ledger never showed its effect.`;
    if (path.endsWith('/fork') && witness.taskAt(reply!.body.id, endedStep)?.forked_from?.task_id !== task_id)
      yield `${path} was acknowledged, but the ledger held no such fork.`;
  }

  for (const { reply } of [...submissions, ...projectCaps].filter(isRejected))
    yield `A sound request was refused: ${reply!.body.detail}`;
}

export function* nothingIsBoughtTwice({ witness: { calls, checkRuns } }: Run): Iterable<string> {
  for (const first of calls) {
    const { invocation, journaledStep = Infinity, endedStep = Infinity } = first;
    for (const second of calls.slice(first.id)) {
      // A call that was already reserved counts as in flight: its worker may stall for any time before sending it.
      if (first.isWhole && second.turn === first.turn && second.reservedStep > journaledStep)
        yield `Call ${second.id} bought again the reply to call ${first.id}, which was in the journal.`;

      const isDuplicate =
        second.invocation.dispatch?.execution_id === invocation.dispatch?.execution_id &&
        second.invocation.dispatch?.generation === invocation.dispatch?.generation;
      if (isDuplicate && second.step < endedStep && !invocation.disturbed && !second.invocation.disturbed)
        yield `A duplicate delivery made call ${second.id} while a healthy worker waited for call ${first.id}.`;
    }
  }

  for (const { name, files, invocation, journaledStep = Infinity } of checkRuns) {
    const isRepeated = checkRuns.some(
      (other) =>
        other.invocation.dispatch?.execution_id === invocation.dispatch?.execution_id &&
        other.invocation.startedStep > journaledStep &&
        other.name === name &&
        other.files === files,
    );
    if (isRepeated) yield `The check "${name}" ran again though its result was in the journal.`;
  }
}

/** Whether the task may stay as it is for ever. */
export function isSettled(task: Task): boolean {
  if (task.revoked.length > 0 || openTurn(task) || task.graph.subtasks.some(isActive)) return false;
  const isAsking = openEscalations(task).length > 0;
  if (isFinished(task)) return !isAsking;
  return task.status === 'paused' || (task.status === 'blocked' && isAsking);
}

export function* nothingHangs({ witness, cameToRest }: Run): Iterable<string> {
  for (const { task_id, status, graph } of witness.tasks.filter((task) => !isSettled(task))) {
    const subtasks = graph.subtasks.map((subtask) => `${subtask.id} ${subtask.status}`);
    yield `${task_id} is still ${status}, long after the last fault: ${subtasks.join(', ')}.`;
  }
  for (const { task } of [...witness.histories.values()].flat()) {
    if (task.status === 'blocked' && openEscalations(task).length === 0)
      yield `${task.task_id} was blocked with nothing for a person to answer.`;
  }
  if (!cameToRest) yield 'The deployment never came to rest.';
}
