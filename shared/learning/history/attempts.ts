/** What became of each execution. The ledger says that one ended, and its journal says whose fault that was. */
import type { JournalEntry } from '../../core/journal.js';
import type { Execution, Subtask } from '../../domain/subtask.js';
import { NANO_PER_USD } from '../../domain/usage.js';
import type { Fault } from '../../execution/stored-reply.js';
import type { Effort } from './run.js';

export type Journals = ReadonlyMap<string, readonly JournalEntry[]>;

export interface Attempt {
  readonly execution: Execution;
  /** `void` is no evidence: it was cancelled, rolled back, served from the cache, or let down from outside. */
  readonly ending: 'delivered' | 'failed' | 'declined' | 'void';
  readonly workedMs: number;
}

/** A subtask that completed in its one dispatch waited for nothing, so the ledger's times will do. */
export const needsJournals = ({ status, generation }: Subtask): boolean =>
  status !== 'completed' || generation > 1;

/** Whether the last call went unanswered because of the provider. A request that it refused is the agent's affair. */
function isLetDown(entries: readonly JournalEntry[]): boolean {
  const value = entries.findLast((entry) => entry.type === 'result' && entry.value !== null);
  const { fault } = (value?.type === 'result' ? value.value : {}) as Partial<Fault>;
  return fault === 'transient' || fault === 'rate_limited';
}

function endingIn(entries: readonly JournalEntry[]): Attempt['ending'] {
  const last = entries.at(-1);
  if (last?.type !== 'end') return 'void';
  if (last.outcome.kind === 'declined') return 'declined';
  // One that never reached its model was stopped by a setting or a budget.
  const hasTried = entries.some(({ type }) => type === 'call' || type === 'hold');
  return last.outcome.kind === 'failed' && hasTried && !isLetDown(entries) ? 'failed' : 'void';
}

export function attemptsOf(subtask: Subtask, journals: Journals): Attempt[] {
  return subtask.executions.map((execution, index) => {
    const { id, started_at, queued_at, finished_at, cache } = execution;
    const entries = journals.get(id) ?? [];
    const isDelivered = subtask.status === 'completed' && index === subtask.executions.length - 1;
    const workedMs = needsJournals(subtask)
      ? entries.reduce((sum, entry) => sum + ('duration_ms' in entry ? entry.duration_ms : 0), 0)
      : Date.parse(finished_at ?? queued_at) - Date.parse(started_at ?? queued_at);
    const isReused = cache?.status === 'hit' || (Boolean(cache?.saved.hits) && execution.usage.calls === 0);
    return { execution, workedMs, ending: isReused ? 'void' : isDelivered ? 'delivered' : endingIn(entries) };
  });
}

export function effortOf(attempts: readonly Attempt[]): Effort {
  const sum = (of: (attempt: Attempt) => number): number =>
    attempts.reduce((total, one) => total + of(one), 0);
  return {
    seconds: sum(({ workedMs }) => workedMs) / 1_000,
    input_tokens: sum(({ execution }) => execution.usage.input_tokens),
    output_tokens: sum(({ execution }) => execution.usage.output_tokens),
    cost_usd: sum(({ execution }) => execution.usage.cost_nano_usd) / NANO_PER_USD,
  };
}
