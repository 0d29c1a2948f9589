import type { SubtaskSpec } from '../../domain/plan.js';
import type { TaskSpec } from '../../domain/task.js';
import { hasCode, MusterError } from '../../errors.js';
import type { Sandbox } from '../../ports/checks.js';
import type { Caller } from '../route.js';
import { workersOf } from './staffing.js';

/** A probe starts a process or a function, which not every new task should wait for. */
const TRUST_MS = 60_000;

const probes = new WeakMap<
  Pick<Sandbox, 'probe'>,
  { readonly atMs: number; readonly result: Promise<string> }
>();

async function probeLately({ sandbox, ports: { clock } }: Caller): Promise<void> {
  let latest = probes.get(sandbox);
  if (!latest || clock.now() - latest.atMs > TRUST_MS)
    probes.set(sandbox, (latest = { atMs: clock.now(), result: sandbox.probe() }));
  await latest.result.catch((error: unknown) => {
    probes.delete(sandbox);
    throw error;
  });
}

/** Refuses a task that is known to need checks while they cannot run, before it pays for work that cannot be released. */
export async function requireSandbox(
  { checks, allow_unchecked }: Pick<TaskSpec, 'checks' | 'allow_unchecked'>,
  subtasks: readonly SubtaskSpec[],
  caller: Caller,
): Promise<void> {
  const agents = await workersOf(subtasks, caller);
  const coder = allow_unchecked ? undefined : agents.find(({ tools }) => tools.includes('run_checks'));
  // Checks that all run on runners need no sandbox here.
  if (checks.length === 0 ? !coder : checks.every(({ runs_on }) => runs_on)) return;

  await probeLately(caller).catch((cause: unknown) => {
    if (!hasCode(cause, 'sandbox_unavailable')) throw cause;
    const need = checks.length > 0 ? 'It has checks' : `Its agent "${coder?.name ?? ''}" writes code`;
    throw new MusterError(
      'sandbox_unavailable',
      `The task was not started. ${need}, and the sandbox is down. ${cause.message}`,
      { cause },
    );
  });
}
