/** Reading the work. The task is read first, so that a verdict is never newer than what it is given with. */
import { z } from 'zod';
import type { Evidence } from '../../api/schemas/result.js';
import { describeFinding } from '../../domain/evidence.js';
import { LIMITS } from '../../domain/limits.js';
import { MusterError } from '../../errors.js';
import { offsetSchema, textPage, textPageSchema } from '../text-page.js';
import { idSchema, taskInput, tool } from '../tool.js';
import { verdictOf, verdictSchema } from '../verdict.js';

const CHANGES = 100;

const pagedInput = taskInput.extend({ offset: offsetSchema });
const pagedOutput = verdictSchema.extend(textPageSchema.shape);

export const readOutput = tool({
  name: 'read_output',
  title: "Read a task's answer",
  description:
    'What the agents wrote as the answer of a completed task, or of one subtask, a page at a time. Their own claims of success prove nothing: go by "proven".',
  effect: 'reads',
  input: pagedInput.extend({ subtask_id: idSchema.optional() }),
  output: pagedOutput.extend({
    truncated: z.boolean().describe('The whole answer was too long to keep. Read it by subtask.'),
  }),
  async run({ task_id, subtask_id, offset }, { api, signal }) {
    const task = await api.getTask(task_id, { signal });
    const subtask = subtask_id === undefined ? null : await api.getSubtask(task_id, subtask_id, { signal });
    const output = subtask ? subtask.output : (task.result?.output ?? null);
    if (output === null)
      throw new MusterError('wrong_state', `There is no output: it is ${(subtask ?? task).status}.`);
    const truncated = !subtask && task.result?.truncated === true;
    return { ...verdictOf(task), ...textPage(output, offset), truncated };
  },
});

export const listChanges = tool({
  name: 'list_changes',
  title: 'List changed files',
  description: `The files that a task has added, modified or deleted so far, ${CHANGES} at a time. The user's own files are not touched.`,
  effect: 'reads',
  input: pagedInput,
  output: verdictSchema.extend({
    changes: z.array(z.object({ path: z.string(), change: z.string(), bytes: z.int() })),
    total: z.int(),
    next_offset: z.int().nullable(),
  }),
  async run({ task_id, offset }, { api, signal }) {
    const task = await api.getTask(task_id, { signal });
    const { items } = await api.listChanges(task_id, {}, { signal });
    const end = offset + CHANGES;
    const next_offset = end < items.length ? end : null;
    return { ...verdictOf(task), changes: items.slice(offset, end), total: items.length, next_offset };
  },
});

export const readDiff = tool({
  name: 'read_diff',
  title: "Read a file's diff",
  description: 'The unified diff of one path from list_changes, a page at a time.',
  effect: 'reads',
  input: pagedInput.extend({ path: z.string().max(LIMITS.pathBytes) }),
  output: pagedOutput.extend({
    omitted: z
      .enum(['binary', 'too_large'])
      .nullable()
      .describe('Why there is no diff. The package has the file.'),
  }),
  async run({ task_id, path, offset }, { api, signal }) {
    const task = await api.getTask(task_id, { signal });
    const { diff, omitted } = await api.getChange(task_id, { path }, { signal });
    return { ...verdictOf(task), ...textPage(diff ?? '', offset), omitted };
  },
});

function detailsOf({ validation, review }: Evidence['rounds'][number]): string {
  const { checks, findings, scans, tests } = validation;
  const sections: [string, readonly string[]][] = [
    ['Faults in the files', findings.map(describeFinding)],
    ["The reviewer's findings", review?.findings.map(describeFinding) ?? []],
    ...checks.map(({ command, reason, output }): [string, string[]] => [
      `Check ${JSON.stringify(command)}`,
      [reason ?? 'It passed.', output],
    ]),
    ...scans.map(({ name, detail, findings: found }): [string, string[]] => [
      `Scan ${name}`,
      [detail, ...found.map(describeFinding)],
    ]),
    ['Tests that now pass', tests.turned_green],
    ['Failing tests that the user waived', tests.waived],
    ['Protected files that the user let change', tests.edited],
  ];
  return sections
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => [`${heading}:`, ...lines].join('\n'))
    .join('\n\n');
}

export const readEvidence = tool({
  name: 'read_evidence',
  title: 'Read the evidence',
  description:
    "One round of the gate: which checks passed, the reviewer's verdict and, a page at a time, their output and findings.",
  effect: 'reads',
  input: pagedInput.extend({ round: z.int().min(1).optional().describe('Default: the latest.') }),
  output: pagedOutput.extend({
    round: z.int(),
    rounds: z.int(),
    checks: z.array(
      z.object({
        untrusted_name: z.string(),
        passed: z.boolean(),
        tests: z.object({ passed: z.int(), failed: z.int(), skipped: z.int() }).nullable(),
        isolation: z.string(),
        reported_by: z.string().nullable().describe('A runner, if Muster did not see the check for itself.'),
      }),
    ),
    review: z.enum(['approve', 'request_changes']).nullable(),
  }),
  async run({ task_id, round: wanted, offset }, { api, signal }) {
    const task = await api.getTask(task_id, { signal });
    const { rounds } = await api.getEvidence(task_id, { signal });
    if (rounds.length === 0)
      throw new MusterError('wrong_state', 'There is no evidence: nothing has been checked or reviewed.');
    const number = wanted ?? rounds.length;
    const round = rounds[number - 1];
    if (!round) throw new MusterError('invalid_input', `Give a round from 1 to ${rounds.length}.`);
    return {
      ...verdictOf(task),
      round: number,
      rounds: rounds.length,
      checks: round.validation.checks.map(({ name, passed, tests, isolation, ran_on }) => ({
        untrusted_name: name,
        passed,
        tests,
        isolation,
        reported_by: ran_on?.runner ?? null,
      })),
      review: round.review?.verdict ?? null,
      ...textPage(detailsOf(round), offset),
    };
  },
});
