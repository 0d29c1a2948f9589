/** What the coordinator is told of a task, since a worker never reads the ledger. Its size does not grow with the task's. */
import { z } from 'zod';
import { describeCommand, wordsOf } from './chat-actions.js';
import type { Turn } from './chat.js';
import { describeFinding } from './evidence.js';
import { evidenceOf } from './gate.js';
import { excerpt, storedTextSchema } from './stored-text.js';
import { isOpen, type Subtask } from './subtask.js';
import { openEscalations, type Task } from './task.js';
import { NANO_PER_USD, spendOf } from './usage.js';

const MOST = { subtasks: 30, outputs: 5, escalations: 10, messages: 8, findings: 5, turns: 8 } as const;

/** Each part but `outputs` is lines of JSON, in which no agent's text can pass for a heading or for the person's words. */
export const chatBriefSchema = z.object({
  task: z.string(),
  subtasks: z.string(),
  escalations: z.string(),
  mail: z.string(),
  history: z.string(),
  outputs: z.array(z.object({ subtask_id: z.string(), output: storedTextSchema })),
});

export type ChatBrief = z.infer<typeof chatBriefSchema>;

const short = (text: string | null, characters = 300): string | null => text && excerpt(text, characters);
const withoutBlanks = (_: string, value: unknown): unknown =>
  value === null || value === '' || (Array.isArray(value) && value.length === 0) ? undefined : value;
const lines = (values: readonly object[]): string =>
  values.map((value) => JSON.stringify(value, withoutBlanks)).join('\n');

/** Those that the person names, then those in trouble, then those under way, then the latest to complete. */
function byInterest({ graph }: Task, message: string): Subtask[] {
  const words = new Set(wordsOf(message));
  const rankOf = (subtask: Subtask): number => {
    if (words.has(subtask.id)) return 0;
    if (subtask.status === 'failed' || subtask.status === 'blocked') return 1;
    return isOpen(subtask) && subtask.status !== 'pending' ? 2 : 3;
  };
  return graph.subtasks
    .filter(({ retired }) => !retired)
    .sort((a, b) => rankOf(a) - rankOf(b) || b.completion - a.completion);
}

function summaryOf(task: Task, subtasks: readonly Subtask[]): object {
  const counts: Record<string, number> = {};
  for (const { status } of subtasks) counts[status] = (counts[status] ?? 0) + 1;
  const { validation, review } = evidenceOf(task);
  const { tokens, nano_usd } = spendOf(task.usage);
  const { max_tokens, max_usd } = task.budget.cap;
  const findings = [...(validation?.findings ?? []), ...(review?.findings ?? [])].slice(0, MOST.findings);
  return {
    goal: short(task.goal, 2_000),
    status: task.status,
    error: short(task.error),
    priority: task.priority,
    subtasks: counts,
    spent: { tokens, usd: nano_usd / NANO_PER_USD },
    budget: { max_tokens, max_usd },
    checks: validation?.checks.map(({ name, passed, reason }) => ({ name, passed, reason: short(reason) })),
    review: review?.verdict,
    findings: findings.map((finding) => short(describeFinding(finding))),
    package: task.released?.assurance,
    created_at: task.created_at,
    finished_at: task.finished_at,
  };
}

function outlineOf(subtask: Subtask): object {
  const { id, agent, status, priority, retry_count } = subtask;
  return {
    id,
    agent,
    status,
    instructions: short(subtask.instructions, 200),
    depends_on: subtask.depends_on.slice(0, 10),
    priority,
    retry_count,
    last_error: short(subtask.last_error),
    waiting_for: short(subtask.waiting_for),
  };
}

export function chatBriefOf(task: Task, { number, text }: Turn): ChatBrief {
  const subtasks = byInterest(task, text);
  return {
    task: lines([summaryOf(task, subtasks)]),
    subtasks: lines(subtasks.slice(0, MOST.subtasks).map(outlineOf)),
    escalations: lines(
      openEscalations(task)
        .slice(0, MOST.escalations)
        .map(({ id, kind, subtask_id, question, options }) => ({
          id,
          kind,
          subtask_id,
          question: short(question, 1_000),
          options,
        })),
    ),
    mail: lines(
      task.mail.messages
        .slice(-MOST.messages)
        .map(({ from, to, body }) => ({ from: from ?? 'a person', to, body: short(body) })),
    ),
    history: lines(
      task.chat
        .slice(0, number - 1)
        .slice(-MOST.turns)
        .map(({ text, reply }) => ({
          person: short(text, 1_000),
          you: short(reply?.text ?? null, 1_000),
          actions: reply?.actions.map(({ command, status, refusal }) => ({
            action: short(describeCommand(command)),
            status,
            refusal,
          })),
        })),
    ),
    outputs: subtasks
      .flatMap(({ id, kind, output }) => (output && kind !== 'plan' ? [{ subtask_id: id, output }] : []))
      .slice(0, MOST.outputs),
  };
}
