/** Rules of delegation, mail and locks. */
import { keys } from '../../../shared/core/keys.js';
import { entriesOf } from '../../../shared/core/lock-table.js';
import { lineageOf } from '../../../shared/domain/children.js';
import { findSubtask } from '../../../shared/domain/graph.js';
import { isActive, isOpen } from '../../../shared/domain/subtask.js';
import type { Task } from '../../../shared/domain/task.js';
import { CLAIMS } from '../actors/teamwork.js';
import type { Run } from './run.js';

const momentsOf = ({ witness }: Run) =>
  [...witness.histories.values()].flat().sort((a, b) => a.step - b.step);
const repeated = (items: readonly string[]) => items.find((item, index) => items.indexOf(item) < index);

export function* childrenServeTheirParents(run: Run): Iterable<string> {
  for (const { task } of momentsOf(run)) {
    for (const child of task.graph.subtasks.filter((subtask) => subtask.origin && isOpen(subtask))) {
      const parent = findSubtask(task.graph, child.origin!.parent)!;
      if (parent.status !== 'blocked') yield `${child.id} was open while its parent was ${parent.status}.`;
    }
  }
  for (const { graph } of run.witness.tasks) {
    const children = graph.subtasks.filter(({ kind }) => kind === 'delegate');
    const twice = repeated(children.map(({ instructions }) => instructions));
    if (twice) yield `${twice} was delegated twice.`;
  }
  for (const { id, step, request } of run.witness.calls) {
    const { task, subtask } = request.attribution;
    const { graph } = run.witness.taskAt(task, step)!;
    for (const { content } of request.messages) {
      const child = findSubtask(graph, /"(_delegate-[\d-]+)" has finished/.exec(content)?.[1] ?? '');
      // A rollback may have taken the output away from under a worker that has yet to hear of it.
      const output = child?.retired || typeof child?.output === 'object' ? '' : child?.output;
      if (child && !(child.origin?.parent === subtask && content.includes(output!)))
        yield `Call ${id} was not given what ${child.id} gave its parent.`;
    }
  }
}

export function* mailArrivesOnce({ storage, witness }: Run): Iterable<string> {
  for (const [taskId, commits] of storage.ledgers) {
    const sent = commits.flatMap(({ events }) =>
      events.flatMap((event) => (event.type === 'message.sent' ? [event.message.body] : [])),
    );
    if (repeated(sent)) yield `${repeated(sent)} was sent twice in ${taskId}.`;
  }
  for (const { id, request, invocation } of witness.calls) {
    const letters = request.messages
      .filter(({ role }) => role === 'user')
      .flatMap(({ content }) => content.match(/(?<="body":")\[mail \d+\]/g) ?? []);
    if (repeated(letters)) yield `Call ${id} was shown ${repeated(letters)} twice.`;

    // Only an execution's first call is sure to come straight after a reading of the mail, and to be uncut.
    const { task, subtask, execution } = request.attribution;
    if (invocation.dispatch?.chat) continue;
    if (witness.calls.find((call) => call.request.attribution.execution === execution)!.id !== id) continue;
    const queued = witness.histories
      .get(task)!
      .find((moment) => findSubtask(moment.task.graph, subtask)?.executions.at(-1)?.id === execution);
    if (!queued) {
      yield `Call ${id} was made for ${execution}, whose mail no commit gives.`;
      continue;
    }
    const isFirstDispatch =
      findSubtask(queued.task.graph, subtask)!.generation === invocation.dispatch!.generation;
    const missed = queued.task.mail.messages.find(
      ({ to, body }) => to === subtask && !letters.includes(body),
    );
    if (missed && isFirstDispatch)
      yield `Call ${id} was not shown ${missed.body}, which had been sent to it.`;
  }
}

export function* claimsExclude(run: Run): Iterable<string> {
  const tasks = new Map<string, Task>();
  /** A subtask holds its claim from its first dispatch with it until it ends. */
  const holders = new Map<string, { scope: string; parts: string[] }>();
  for (const { step, task, afterEachEvent } of momentsOf(run)) {
    tasks.set(task.task_id, task);
    const nameOf = (id: string): string => `${id} of ${task.task_id}`;
    const staying = task.graph.subtasks
      .filter((subtask) => subtask.claims && isOpen(subtask))
      .map(({ id }) => nameOf(id));
    // A rollback or a retry may end a subtask and reopen it within one commit.
    const ended = afterEachEvent.flatMap(({ graph }) =>
      graph.subtasks.filter((subtask) => !isOpen(subtask)).map(({ id }) => nameOf(id)),
    );
    for (const name of holders.keys())
      if (name.endsWith(task.task_id) && (!staying.includes(name) || ended.includes(name)))
        holders.delete(name);

    const workingFor = task.graph.subtasks
      .filter(isActive)
      .flatMap((subtask) => lineageOf(task.graph, subtask));
    for (const { id, claims } of workingFor.filter((subtask) => subtask.claims)) {
      const own = {
        scope: task.repository ?? task.task_id,
        parts: claims!.flatMap((claim) => CLAIMS[claim]!),
      };
      for (const [name, { scope, parts }] of holders) {
        if (name !== nameOf(id) && scope === own.scope && parts.some((part) => own.parts.includes(part)))
          yield `At step ${step}, ${nameOf(id)} ran on paths that ${name} held.`;
      }
      holders.set(nameOf(id), own);
    }
  }

  for (const { project, repository } of tasks.values()) {
    const table = repository && run.storage.query(keys.locks(project, repository).partition)[0];
    for (const { task_id, subtask_id, number } of run.cameToRest && table ? entriesOf(table) : []) {
      if (!tasks.get(task_id)!.locks.some((lock) => lock.number === number))
        yield `At rest, the table still has a lock of ${subtask_id} of ${task_id}.`;
    }
  }
}
