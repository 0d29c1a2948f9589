import { baseline } from './baseline.js';
import type { SubtaskSpec } from '../../domain/plan.js';
import { MusterError } from '../../errors.js';
import { consult } from './consult.js';
import { coordinate } from './coordinate.js';
import type { Job } from './job.js';
import { release } from './package.js';
import { plan } from './plan.js';
import { probe } from './probe.js';
import { reflect } from './reflect.js';
import { review } from './review.js';
import { work } from './work.js';

/** Its parsers take a while to load, and only the validator needs them. */
const validate: Job = async (context) => (await import('./validate.js')).validate(context);

const publish: Job = async (context) => {
  const host = await context.integrations?.();
  if (!host) throw new MusterError('agent_failed', 'This worker has no integrations, so it cannot publish.');
  return host.publish(context);
};

export const JOBS: Readonly<Record<Exclude<SubtaskSpec['kind'], 'flow'>, Job>> = {
  baseline,
  plan,
  work,
  validate,
  mend: work,
  review,
  package: release,
  publish,
  replan: plan,
  coordinate,
  probe,
  reflect,
  delegate: work,
  consult,
};
