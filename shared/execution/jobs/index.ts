import type { SubtaskSpec } from '../../domain/plan.js';
import type { Job } from './job.js';
import { release } from './package.js';
import { plan } from './plan.js';
import { review } from './review.js';
import { validate } from './validate.js';
import { work } from './work.js';

export const JOBS: Readonly<Record<SubtaskSpec['kind'], Job>> = {
  plan,
  work,
  validate,
  mend: work,
  review,
  package: release,
};
