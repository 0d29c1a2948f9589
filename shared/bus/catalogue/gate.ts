/** How work gets from its plan to its package. */
import { z } from 'zod';
import { checkResultSchema } from '../../domain/checks.js';
import { assuranceSchema, findingSchema, packageSchema, reviewSchema } from '../../domain/evidence.js';
import { entry, ofSubtasks, ofTask, text } from './entry.js';

const findings = z.array(findingSchema);

export const GATE_EVENTS = {
  'work.designed': entry('These subtasks are planned.', ofSubtasks),
  'work.implemented': entry('These have written files that are yet to be checked.', ofSubtasks),
  'work.verified': entry('Their files passed the checks.', ofSubtasks),
  'work.reviewed': entry('Their files have been reviewed.', ofSubtasks),
  'work.approved': entry('Their files have been approved.', ofSubtasks),

  'gate.baselined': entry('The checks were run on the supplied files, before any work.', ofTask),
  'gate.validated': entry('The checks were run on the work.', {
    ...ofTask,
    passed: z.boolean(),
    assurance: assuranceSchema,
    unproven: z.boolean(),
    findings,
    checks: z.array(
      checkResultSchema.pick({ name: true, passed: true, reason: true, tests: true, isolation: true }),
    ),
  }),
  'gate.reviewed': entry('The reviewer gave its verdict.', {
    ...ofTask,
    ...reviewSchema.pick({ reviewer: true, verdict: true, reused: true }).shape,
    findings,
  }),
  'gate.extended': entry('A person gave a shut gate more rounds.', { ...ofTask, last_round: z.int() }),
  'gate.approved': entry('A person approved the release of these files.', { ...ofTask, files_sha256: text }),
  'gate.overridden': entry('A person released the files although the gate was shut.', {
    ...ofTask,
    reason: text,
  }),
  'package.released': entry('The package is ready, and `GET /tasks/{task_id}` has its address.', {
    ...ofTask,
    package: packageSchema,
  }),
  'task.targets_set': entry('A finished task is to be published. These are all its integrations.', {
    ...ofTask,
    to: z.array(text),
  }),
  'task.published': entry('Its package has gone to one integration.', {
    ...ofTask,
    subtask_id: text,
    to: text,
    url: text.nullable(),
  }),
};
