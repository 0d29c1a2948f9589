import type { Principal } from '../access/api-keys.js';
import { beginAudit, type Attempt } from '../access/audit.js';
import type { Ports } from '../ports/index.js';
import { statusOf } from './problems.js';

/** Makes a change between the two halves of its entry in the audit log. `status` is what success is recorded as. */
export async function audited<Result>(
  ports: Pick<Ports, 'records' | 'clock'>,
  key: Principal,
  attempt: Attempt,
  status: number,
  act: () => Promise<Result>,
): Promise<Result> {
  const finish = await beginAudit(ports, key.project, key, attempt);
  // The entry is already there, so a failure to complete it must not hide what became of the request.
  const conclude = (outcome: number, id?: string): Promise<void> =>
    finish(outcome, id).catch(() => undefined);
  try {
    const result = await act();
    await conclude(status, (result as { id?: string }).id);
    return result;
  } catch (error) {
    await conclude(statusOf(error));
    throw error;
  }
}
