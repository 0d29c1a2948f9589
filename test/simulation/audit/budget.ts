import { DEFAULTS } from '../../../shared/domain/limits.js';
import type { Task } from '../../../shared/domain/task.js';
import type { Cap } from '../../../shared/domain/usage.js';
import type { TokenCount } from '../../../shared/ports/models.js';
import { isAcknowledged } from '../actors/person.js';
import { nanoUsdOf } from '../actors/provider.js';
import { isSettled } from './promises.js';
import type { Run } from './run.js';

const tokensOf = (count: TokenCount): number => count.input_tokens + count.output_tokens;

const MEASURES = [
  { field: 'max_tokens', unit: 'tokens', scale: 1, unset: DEFAULTS.maxTokens, of: tokensOf },
  { field: 'max_usd', unit: 'nano-dollars', scale: 1e9, unset: Infinity, of: nanoUsdOf },
] as const;

type Measure = (typeof MEASURES)[number];

/**
 * The highest cap that the person could believe to be in force at a step, from their own requests alone.
 * A request counts from when it is sent, until one that was sent after it has been acknowledged.
 */
function capAt(
  { submissions, commands }: Run,
  task: Task,
  { field, scale, unset }: Measure,
  step: number,
): number {
  const { request } = submissions.find((submission) => submission.request.goal === task.goal)!;
  const changes = commands
    .filter(({ task_id, body, reply }) => task_id === task.task_id && field in body && reply?.status !== 409)
    .filter(({ sentStep }) => sentStep <= step);
  const binding = changes.filter((change) => isAcknowledged(change) && change.endedStep < step);
  const candidates = changes
    .filter(({ endedStep }) => !binding.some(({ sentStep }) => sentStep > endedStep))
    .map(({ body }) => (body as Cap)[field] ?? unset);
  if (binding.length === 0) candidates.push(request.budget?.[field] ?? unset);
  return Math.max(...candidates) * scale;
}

export function* budgetHolds(run: Run): Iterable<string> {
  for (const task of run.witness.tasks) {
    const calls = run.witness.calls
      .filter(({ request }) => request.attribution.task === task.task_id)
      .sort((a, b) => a.reservedStep - b.reservedStep);
    const changes = run.commands.filter(({ name }) => name === 'budget').map(({ sentStep }) => sentStep);

    for (const measure of MEASURES) {
      const { unit } = measure;
      let billed = 0;
      for (const call of calls) {
        billed += measure.of(call.billed);
        const cap = capAt(run, task, measure, call.reservedStep);
        if (billed > cap) yield `Call ${call.id} took the bill to ${billed} ${unit}, over the cap of ${cap}.`;
      }

      const charged = measure.field === 'max_usd' ? task.usage.cost_nano_usd : tokensOf(task.usage);
      const highest = Math.max(...[0, ...changes].map((step) => capAt(run, task, measure, step)));
      if (charged > highest) yield `The ledger holds ${charged} ${unit}, over the cap of ${highest}.`;
      if (isSettled(task) && charged < billed)
        yield `The model billed ${billed} ${unit}, and the ledger holds only ${charged}.`;
    }
  }
}
