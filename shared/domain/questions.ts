/** One agent's question to another. A live subtask gets it as mail; otherwise a child is made to answer it. */
import { spawn } from './children.js';
import type { Decision } from './decision.js';
import { findSubtask, subtaskOf } from './graph.js';
import { rivalOf } from './locks.js';
import { mailProblem, post } from './mail.js';
import { answered, type AgentRequest, type Errand } from './requests.js';
import { isOpen, isWorker, type Subtask } from './subtask.js';
import type { Task } from './task.js';

/** The subtasks without which this one cannot go on. */
function awaitedBy(task: Task, subtask: Subtask): string[] {
  if (!isOpen(subtask)) return [];
  const errands = subtask.wait?.errands ?? [];
  const rival = rivalOf(task, subtask);
  return [
    ...subtask.depends_on,
    ...errands.flatMap((errand) => ('subtask_id' in errand ? [errand.subtask_id] : [])),
    ...(rival ? [rival.subtask_id] : []),
  ];
}

/** A refusal that names the cycle, if the one who is asked waits for the asker, however indirectly. */
function breakCycle(task: Task, asker: string, asked: string): Errand | undefined {
  const reachedFrom = new Map([[asked, asker]]);
  for (const id of reachedFrom.keys()) {
    for (const next of awaitedBy(task, subtaskOf(task.graph, id))) {
      if (next === asker) {
        const cycle = [id, asker];
        while (cycle[0] !== asker) cycle.unshift(reachedFrom.get(cycle[0] ?? '') ?? asker);
        const text = `That would be a cycle of waits (${cycle.join(' -> ')}), so no reply could come. Go on without it.`;
        return answered('refused', text);
      }
      if (!reachedFrom.has(next)) reachedFrom.set(next, id);
    }
  }
  return undefined;
}

/** A finished subtask's agent is called back, with that subtask's files and output. */
function recall(
  decision: Decision,
  asker: Subtask,
  { id, agent, role, workspace }: Subtask,
  { question, schema, until }: { question: string; schema: string | null; until: string },
): Errand {
  const origin = { workspace, schema, speaks_for: id };
  return spawn(decision, asker, { kind: 'consult', agent, role, instructions: question, origin }, until);
}

export function ask(
  decision: Decision,
  asker: Subtask,
  { to, agent, question, schema, timeout_seconds, workspace }: Extract<AgentRequest, { type: 'ask' }>,
): Errand {
  const { task } = decision;
  const until = decision.timeIn(timeout_seconds * 1_000);
  const asked = findSubtask(task.graph, to);
  if (!asked || !isWorker(asked)) {
    if (!agent) return answered('refused', `There is no subtask or agent ${JSON.stringify(to)} to ask.`);
    const origin = { workspace, schema, speaks_for: null };
    const child = { kind: 'consult', agent: agent.name, role: agent.role, origin } as const;
    return spawn(decision, asker, { ...child, instructions: question }, until);
  }
  if (asked.status === 'completed') return recall(decision, asker, asked, { question, schema, until });

  const draft = { to, body: question, priority: 'high', reply_to: null } as const;
  const problem = mailProblem(task, asker.id, draft);
  if (problem) return answered('refused', problem);
  return (
    breakCycle(task, asker.id, to) ?? {
      state: 'reply',
      subtask_id: to,
      question: post(decision, { ...draft, from: asker.id, asks: { schema } }),
      until,
    }
  );
}

/** Undefined while a reply may yet come. */
export function checkReply(
  decision: Decision,
  asker: Subtask,
  { subtask_id, question, until }: Extract<Errand, { state: 'reply' }>,
): Errand | undefined {
  const { task } = decision;
  const { messages } = task.mail;
  const reply = messages.find(({ from, reply_to }) => from === subtask_id && reply_to === question);
  if (reply) return answered('done', reply.body, { from: subtask_id, message: reply.number });

  const asked = findSubtask(task.graph, subtask_id);
  if (asked && isOpen(asked)) return breakCycle(task, asker.id, subtask_id);
  const sent = messages.find(({ number }) => number === question);
  if (asked?.status === 'completed' && sent)
    return recall(decision, asker, asked, { question: sent.body, schema: sent.asks?.schema ?? null, until });
  return answered('refused', `Subtask "${subtask_id}" ended without replying.`);
}
