import { z } from 'zod';
import type { Decision } from './decision.js';
import type { Subtask } from './subtask.js';

/** Checks and commands that ran in the sandbox, and how long they took, with any wait for a turn or an install. */
export const sandboxUseSchema = z.object({ runs: z.int(), ms: z.number() });

export type SandboxUse = z.infer<typeof sandboxUseSchema>;

export function addSandboxUse(base: SandboxUse | undefined, { runs, ms }: SandboxUse): SandboxUse {
  return { runs: (base?.runs ?? 0) + runs, ms: (base?.ms ?? 0) + ms };
}

/** Each report gives its execution's total, so only what lies beyond the ledger's is new. */
export function recordSandboxUse(
  decision: Decision,
  { id: subtask_id, executions }: Subtask,
  execution_id: string,
  total: SandboxUse | undefined,
): void {
  const execution = executions.find(({ id }) => id === execution_id);
  if (!execution || !total) return;
  const { runs = 0, ms = 0 } = execution.sandbox ?? {};
  if (total.runs <= runs) return;
  const added = { runs: total.runs - runs, ms: total.ms - ms };
  decision.record({ type: 'execution.used_sandbox', subtask_id, execution_id, ...added });
}
