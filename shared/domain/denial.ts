import { z } from 'zod';
import type { Decision } from './decision.js';
import type { Subtask } from './subtask.js';

/** A tool call that was refused, or whose changes to some files were. */
export const denialSchema = z.object({
  tool: z.string(),
  reason: z.enum(['not_granted', 'rule', 'person']),
  /** The rule that refused it or had a person asked: its agent and its number, as in `writer#2`. */
  rule: z.string().nullable(),
  /** Empty if it was the tool itself that was refused. */
  paths: z.array(z.string()),
});

export type Denial = z.infer<typeof denialSchema>;

/** Each report lists all of its execution's denials, so only those beyond the count in the ledger are new. */
export function recordDenials(
  decision: Decision,
  { id: subtask_id, executions }: Subtask,
  execution_id: string,
  denials: readonly Denial[] = [],
): void {
  const execution = executions.find(({ id }) => id === execution_id);
  if (!execution) return;
  const { agent, denials: known = 0 } = execution;
  for (const [index, denial] of denials.slice(known).entries()) {
    const place = { subtask_id, execution_id, agent, number: known + index + 1, at: decision.at };
    decision.record({ type: 'execution.denied', ...place, ...denial });
  }
}
