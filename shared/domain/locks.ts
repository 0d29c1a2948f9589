/**
 * Claims on paths. A subtask takes all of its claim at once and never a second, and its children take none
 * beside it, so nothing waits for a lock while holding one.
 */
import { lineageOf } from './children.js';
import type { Decision } from './decision.js';
import { closeEscalations } from './endings.js';
import type { Escalation } from './escalation.js';
import { findSubtask, subtaskOf } from './graph.js';
import { overlap, overlappingPatterns } from './path-patterns.js';
import { answered, type Errand } from './requests.js';
import { isDone, isOpen, type Subtask } from './subtask.js';
import type { Task } from './task.js';

/** How long a subtask waits for another task's lock before a person is told. */
const PATIENCE_MS = 30 * 60_000;

/** How many of a task's claims may wait for other tasks at once, unless it runs more subtasks than that. */
const MAX_AWAITED = 16;

/** A claim that no other subtask of this task stands in the way of. */
export interface Lock {
  readonly subtask_id: string;
  /** Counts the task's locks, so that a grant cannot be mistaken for a later lock's. */
  readonly number: number;
  readonly patterns: readonly string[];
  /** False while other tasks on the repository have yet to make way. */
  readonly held: boolean;
  /** What the task's earlier holders of these paths left, for this one to build on. */
  readonly workspaces: readonly string[];
  readonly since: string;
}

/** The subtask whose claim covers this one: itself, or one that it works for. */
export function claimantOf({ graph }: Task, subtask: Subtask): Subtask | undefined {
  if (subtask.claims) return subtask;
  return subtask.origin && lineageOf(graph, subtask).find(({ claims }) => claims);
}

export function lockOf(task: Task, subtask: Subtask): Lock | undefined {
  const claimant = claimantOf(task, subtask);
  return claimant && task.locks.find(({ subtask_id }) => subtask_id === claimant.id);
}

/** The lock in this task that keeps the subtask from taking its own. */
export function rivalOf(task: Task, subtask: Subtask): Lock | undefined {
  const claims = claimantOf(task, subtask)?.claims;
  if (!claims || lockOf(task, subtask)) return undefined;
  return task.locks.find(({ patterns }) => overlap(patterns, claims));
}

/**
 * Says whether a subtask has a rival, for as long as no lock is released. Thousands may wait for one file, so a
 * pattern that was found to be locked is not compared again.
 */
export function rivalryTest(): (task: Task, subtask: Subtask) => boolean {
  const locked = new Set<string>();
  return (task, subtask) => {
    const claims = claimantOf(task, subtask)?.claims;
    if (!claims || task.locks.length === 0 || lockOf(task, subtask)) return false;
    if (claims.some((pattern) => locked.has(pattern))) return true;
    const rival = rivalOf(task, subtask);
    for (const pattern of rival ? overlappingPatterns(claims, rival.patterns) : []) locked.add(pattern);
    return rival !== undefined;
  };
}

/** For people: the subtask of its own task that a ready one waits for, if there is one. */
export function describeRival(task: Task, subtask: Subtask): string | null {
  const rival = subtask.status === 'pending' && rivalOf(task, subtask);
  if (!rival || !subtask.depends_on.every((id) => isDone(subtaskOf(task.graph, id)))) return null;
  return `Waiting for "${rival.subtask_id}" to release ${rival.patterns.join(', ')}.`;
}

/** Whether a further claim must wait its turn here, so that a large plan neither fills a repository's queue nor holds paths idly. */
export function awaitsTooMany({ locks, max_parallel }: Task): boolean {
  return locks.filter(({ held }) => !held).length >= Math.max(MAX_AWAITED, max_parallel);
}

/** Takes the claim, which has no rival, if that is yet to do. Says whether the subtask may now run. */
export function secureClaim(decision: Decision, subtask: Subtask): boolean {
  const { task } = decision;
  const claimant = claimantOf(task, subtask);
  if (!claimant?.claims) return true;
  if (!lockOf(task, subtask)) {
    if (awaitsTooMany(task)) return false;
    const lock = { subtask_id: claimant.id, number: task.locks_taken + 1, patterns: claimant.claims };
    decision.record({ type: 'lock.requested', ...lock, workspaces: legacyOf(task, lock.patterns) });
    if (task.repository === null) grant(decision, lock.number);
  }
  return lockOf(decision.task, subtask)?.held === true;
}

/** Each holder built on those before it, so for each pattern the latest is enough. */
function legacyOf({ graph }: Task, patterns: readonly string[]): string[] {
  const latest = new Map<string, Subtask>();
  for (const subtask of graph.subtasks) {
    const { claims, status, origin, completion } = subtask;
    if (!claims || status !== 'completed' || origin) continue;
    for (const pattern of overlappingPatterns(claims, patterns))
      if (completion > (latest.get(pattern)?.completion ?? -1)) latest.set(pattern, subtask);
  }
  return [...new Set(latest.values())]
    .sort((a, b) => b.completion - a.completion)
    .flatMap(({ workspace }) => workspace ?? []);
}

export function grant(decision: Decision, number: number): void {
  const lock = decision.task.locks.find((candidate) => candidate.number === number);
  if (!lock || lock.held) return;
  decision.record({ type: 'lock.granted', subtask_id: lock.subtask_id, number });
  withdrawQuestion(decision, lock);
}

function withdrawQuestion(decision: Decision, lock: Lock): void {
  const escalation = escalationsOver(decision.task, lock).find(({ status }) => status === 'open');
  if (escalation) closeEscalations(decision, [escalation]);
}

/** An agent's claim in the middle of its work. It is told once it holds the lock, as only then is it dispatched. */
export function claim(decision: Decision, subtaskId: string, patterns: string[]): Errand {
  const holder = claimantOf(decision.task, subtaskOf(decision.task.graph, subtaskId));
  if (!holder?.claims) {
    decision.record({ type: 'subtask.claimed', subtask_id: subtaskId, patterns });
    return answered('done');
  }
  const held = holder.claims;
  if (patterns.every((pattern) => held.includes(pattern))) return answered('done');
  return answered('refused', `You hold ${held.join(', ')} already, and a claim cannot be added to.`);
}

function escalationsOver({ escalations }: Task, { subtask_id, since }: Lock): Escalation[] {
  return escalations.filter(
    (one) => one.kind === 'lock' && one.subtask_id === subtask_id && one.created_at >= since,
  );
}

/** Whether a subtask waits for another task, and no person has been asked about it. */
export function awaitsGrant(task: Task): boolean {
  return task.locks.some(
    (lock) => !lock.held && escalationsOver(task, lock).every(({ status }) => status !== 'open'),
  );
}

/** Frees the locks of subtasks that have ended, or were edited or rolled back. */
export function releaseLocks(decision: Decision): void {
  for (const lock of decision.task.locks) {
    const { subtask_id, number } = lock;
    const subtask = findSubtask(decision.task.graph, subtask_id);
    if (subtask && isOpen(subtask) && subtask.lock_number === number) continue;
    decision.record({ type: 'lock.released', subtask_id, number });
    withdrawQuestion(decision, lock);
  }
}

export function escalateOverdueLocks(decision: Decision): void {
  for (const lock of decision.task.locks.filter(({ held }) => !held)) {
    const last = escalationsOver(decision.task, lock).at(-1);
    const since = last ? last.finished_at : lock.since;
    if (since === null || decision.nowMs - Date.parse(since) < PATIENCE_MS) continue;
    decision.escalate({
      kind: 'lock',
      subtask_id: lock.subtask_id,
      question: `Subtask "${lock.subtask_id}" has waited ${PATIENCE_MS / 60_000} minutes for ${lock.patterns.join(', ')}, which another task on the repository holds. "muster locks" shows which. Finish or cancel that task, or answer to go on waiting.`,
    });
  }
}
