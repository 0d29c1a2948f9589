import { describeCommand } from '../domain/chat-actions.js';
import { isAbout, type GateEvent, type SubtaskEvent, type TaskEvent } from '../domain/events.js';
import { isVerified } from '../domain/evidence.js';
import { describeWait } from '../domain/requests.js';
import { excerpt } from '../domain/stored-text.js';
import { NANO_PER_USD, type Usage } from '../domain/usage.js';
import type { Commit } from './task-log.js';

/** An event as the API and the bus show it: small, and free of how the ledger stores things. */
export interface PublicEvent {
  readonly seq: number;
  readonly type: string;
  readonly at: string;
  /** Whose work it is. Null for the whole task's, or a person's. */
  readonly agent: string | null;
  readonly data: Record<string, unknown>;
}

const MAX_IDS = 200;
const MAX_FINDINGS = 10;
const MAX_TEXT_CHARACTERS = 500;

export function publicEvents(taskId: string, { at, first_event, events, agents }: Commit): PublicEvent[] {
  return events.map((event, index) => ({
    seq: first_event + index,
    type: event.type,
    at,
    agent: agents[index] ?? null,
    data: { task_id: taskId, ...dataOf(event) },
  }));
}

export function publicUsage(usage: Usage): Required<Omit<Usage, 'cost_nano_usd'>> & { cost_usd: number } {
  const {
    input_tokens,
    cached_input_tokens = 0,
    output_tokens,
    cost_nano_usd,
    calls,
    estimated_calls = 0,
    unpriced_calls = 0,
    over_cap_calls = 0,
  } = usage;
  return {
    input_tokens,
    cached_input_tokens,
    output_tokens,
    cost_usd: cost_nano_usd / NANO_PER_USD,
    calls,
    estimated_calls,
    unpriced_calls,
    over_cap_calls,
  };
}

const short = (text: string): string => excerpt(text, MAX_TEXT_CHARACTERS);
const someOf = (ids: readonly string[]): object => ({
  count: ids.length,
  subtask_ids: ids.slice(0, MAX_IDS),
});
const someFindings = (findings: readonly { path: string | null; message: string }[]): object[] =>
  findings
    .slice(0, MAX_FINDINGS)
    .map(({ path, message }) => ({ path: path && short(path), message: short(message) }));

/** The event as it is stored, except that a long list of ids is cut short. */
function fieldsOf(event: TaskEvent): object {
  const { type, ...data } = event;
  return 'subtask_ids' in data ? { ...data, ...someOf(data.subtask_ids) } : data;
}

function dataOf(event: TaskEvent): object {
  if (isAbout(event, 'subtask')) return subtaskDataOf(event);
  if (isAbout(event, 'gate')) return gateDataOf(event);
  switch (event.type) {
    case 'task.created':
      return { goal: short(event.spec.goal), budget: event.cap };
    case 'subtasks.added':
      return someOf(event.subtasks.map(({ id }) => id));
    case 'message.sent': {
      const { key, asks, body, ...message } = event.message;
      return { subtask_id: message.from, ...message, body: short(body), awaits_reply: asks !== null };
    }
    case 'lock.requested':
      return { subtask_id: event.subtask_id, number: event.number, patterns: event.patterns };
    case 'execution.charged':
      return {
        subtask_id: event.subtask_id,
        execution_id: event.execution_id,
        model: event.model,
        usage: publicUsage(event.usage),
      };
    case 'execution.denied': {
      const { type, at, ...denial } = event;
      return denial;
    }
    case 'budget.warning':
      return {
        scope: event.scope,
        agent: event.agent,
        tokens: event.spent.tokens,
        cost_usd: event.spent.nano_usd / NANO_PER_USD,
        budget: event.cap,
      };
    case 'chat.asked':
      return { turn: event.turn, key_id: event.key_id, text: short(event.text) };
    case 'chat.answered': {
      const actions = event.actions.map(({ command, status }) => ({
        summary: short(describeCommand(command)),
        status,
      }));
      return { turn: event.turn, text: short(event.text), error: event.error, actions };
    }
    case 'plan.edited':
      return { by: event.by, ...someOf([...event.subtasks.map(({ id }) => id), ...event.removed]) };
    case 'task.targets_set':
      return { to: event.targets.map(({ to }) => to) };
    case 'task.rolled_back':
      return { subtask_id: event.subtask_id, ...someOf(event.reset) };
    case 'escalation.opened': {
      const { escalation_id, kind, subtask_id, question, priority, options, deadline, assignee } = event;
      return { escalation_id, kind, subtask_id, question, priority, options, deadline, assignee };
    }
    case 'escalation.resolved':
      return { escalation_id: event.escalation_id, by: event.by, answer: short(event.note ?? '') };
    default:
      return fieldsOf(event);
  }
}

function subtaskDataOf(event: SubtaskEvent): object {
  switch (event.type) {
    case 'subtask.completed':
      return {
        subtask_id: event.subtask_id,
        wrote_files: event.wrote_files,
        ...(event.cache?.status === 'hit' && { cached: true }),
      };
    case 'subtask.expanded':
      return { subtask_id: event.subtask_id, ...someOf(event.subtasks.map(({ id }) => id)) };
    case 'subtask.delegated': {
      const { id, kind, agent, instructions } = event.child;
      return { subtask_id: event.subtask_id, child: { id, kind, agent, instructions: short(instructions) } };
    }
    case 'subtask.waiting':
      return { subtask_id: event.subtask_id, reason: describeWait(event.wait) };
    case 'subtask.declined':
      return {
        subtask_id: event.subtask_id,
        agent: event.agent,
        reason: short(event.reason),
        to: event.to.name,
      };
    case 'subtask.wait_changed':
    case 'subtask.unblocked':
    case 'subtask.retried':
      return { subtask_id: event.subtask_id };
    default:
      return fieldsOf(event);
  }
}

function gateDataOf(event: GateEvent): object {
  switch (event.type) {
    case 'gate.baselined':
      return {};
    case 'gate.validated': {
      const { assurance, findings, checks, unproven } = event.validation;
      const results = checks.map(({ name, passed, reason, tests, isolation }) => ({
        name,
        passed,
        reason: reason && short(reason),
        tests,
        isolation,
      }));
      return {
        passed: isVerified(event.validation),
        assurance,
        unproven,
        findings: someFindings(findings),
        checks: results,
      };
    }
    case 'gate.reviewed':
      return {
        reviewer: event.review.reviewer,
        verdict: event.review.verdict,
        ...(event.review.reused && { reused: true }),
        findings: someFindings(event.review.findings),
      };
    case 'gate.extended':
      return { last_round: event.last_round };
    case 'gate.overridden':
      return { reason: short(event.override.reason) };
    default:
      return fieldsOf(event);
  }
}
