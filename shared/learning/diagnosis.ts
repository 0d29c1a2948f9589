import { ok, warning, type Diagnosis } from '../diagnostics/diagnosis.js';
import type { Ports } from '../ports/index.js';
import { isLearningBudgetSpent } from './budget.js';
import { readLearning } from './settings.js';

/** A line for `muster doctor` and the status, if the project has learning on. */
export async function examineLearning(ports: Ports, project: string): Promise<Diagnosis[]> {
  if (!(await readLearning(ports.records, project)).enabled) return [];
  const verdict = (await isLearningBudgetSpent(ports, project))
    ? warning(
        'The learning budget is spent, or too small for a call, so no model is called to learn. Notes and feedback are still kept.',
        'Wait for it to renew, or raise it with `muster learning --max-tokens N`.',
      )
    : ok('It is on, and within its budget.');
  return [{ name: 'learning', ...verdict }];
}
