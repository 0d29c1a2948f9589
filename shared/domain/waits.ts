/** An agent's requests: acting on them, and waking it once all are answered. While it waits it holds no slot. */
import { resultOf, spawn } from './children.js';
import type { Decision } from './decision.js';
import { cancelSubtasks } from './endings.js';
import { subtaskOf, waitingSubtasks } from './graph.js';
import { claim } from './locks.js';
import { isOfInterest, mailProblem, post, reaches } from './mail.js';
import { ask, checkReply } from './questions.js';
import type { Outcome } from './report.js';
import { answered, responsesOf, type AgentRequest, type Errand } from './requests.js';
import { dispatch } from './schedule.js';
import { staffingOf } from './staffing.js';
import { openExecution, type Subtask } from './subtask.js';

function begin(decision: Decision, subtask: Subtask, request: AgentRequest): Errand {
  switch (request.type) {
    case 'delegate': {
      const { agent, instructions, workspace } = request;
      const origin = { workspace, schema: null, speaks_for: null };
      const child = { kind: 'delegate', agent: agent.name, role: agent.role, instructions, origin } as const;
      return spawn(decision, subtask, { ...child, ...staffingOf(agent) }, null);
    }
    case 'ask':
      return ask(decision, subtask, request);
    case 'send': {
      const problem = mailProblem(decision.task, subtask.id, request.message);
      if (problem) return answered('refused', problem);
      const message = post(decision, { ...request.message, from: subtask.id, asks: null });
      return answered('done', '', { message });
    }
    case 'await_mail': {
      const { after, interest, timeout_seconds } = request;
      return { state: 'mail', after, interest, until: decision.timeIn(timeout_seconds * 1_000) };
    }
    case 'claim':
      return claim(decision, subtask.id, request.patterns);
    case 'outside': {
      const { reason, until_ms, holds_budget } = request;
      return { state: 'outside', reason, until: new Date(until_ms).toISOString(), holds_budget };
    }
  }
}

export function beginWait(
  decision: Decision,
  subtask: Subtask,
  { request_id, requests }: Extract<Outcome, { kind: 'waiting' }>,
): void {
  const subtask_id = subtask.id;
  const wait = { request_id, errands: requests.map((request) => begin(decision, subtask, request)) };
  decision.record({ type: 'subtask.waiting', subtask_id, wait });
  // One that only sent mail keeps its slot, as it would have had it not needed the ledger.
  const after = subtaskOf(decision.task.graph, subtask_id);
  if (responsesOf(wait) && after.claims === subtask.claims) dispatch(decision, after);
}

/** What has become of an open request, if anything has. */
function progressOf(decision: Decision, subtask: Subtask, errand: Errand): Errand | undefined {
  const { graph, mail } = decision.task;
  switch (errand.state) {
    case 'answered':
      return undefined;
    case 'child':
      return resultOf(subtaskOf(graph, errand.subtask_id));
    case 'reply':
      return checkReply(decision, subtask, errand);
    case 'mail': {
      const news =
        mail.count > errand.after ? mail.messages.filter(({ number }) => number > errand.after) : [];
      const hasMail = news.some((one) => reaches(one, subtask) && isOfInterest(one, errand.interest));
      return hasMail ? answered('done') : undefined;
    }
    case 'outside':
      return subtask.woken ? answered('done') : undefined;
  }
}

function expire(decision: Decision, errand: Errand): Errand | undefined {
  if (errand.state === 'answered' || errand.until === null || errand.until > decision.at) return undefined;
  if (errand.state === 'child')
    cancelSubtasks(decision, [subtaskOf(decision.task.graph, errand.subtask_id)], 'Its asker gave up.');
  return answered('timed_out');
}

function tendWait(decision: Decision, subtask_id: string): void {
  const current = (): Subtask => subtaskOf(decision.task.graph, subtask_id);
  for (const [index, before] of (current().wait?.errands ?? []).entries()) {
    const errand = progressOf(decision, current(), before) ?? expire(decision, before);
    if (errand) decision.record({ type: 'subtask.wait_changed', subtask_id, index, errand });
  }
}

/** The end of one wait may end another, as when a question that times out takes its stand-in with it. */
export function tendWaits(decision: Decision): void {
  for (let before = -1; before < decision.events.length;) {
    before = decision.events.length;
    for (const { id } of waitingSubtasks(decision.task.graph)) tendWait(decision, id);
  }
}

/** Ends a wait for something outside. It may come before the report of that wait, and holds until the next dispatch. */
export function wake(decision: Decision, subtask: Subtask, executionId: string): void {
  if (openExecution(subtask)?.id === executionId && !subtask.woken)
    decision.record({ type: 'subtask.woken', subtask_id: subtask.id });
}
