import { z } from 'zod';
import { describeFinding, findingSchema } from '../../../shared/domain/evidence.js';
import type { TaskEvent } from '../../sdk/index.js';
import { count, shorten } from '../output/format.js';
import type { Line, Style } from '../output/terminal.js';

const text = z.string().catch('');

const checkSchema = z.object({
  name: text,
  passed: z.boolean(),
  reason: text,
  tests: z.object({ passed: z.int() }).nullable(),
  isolation: text,
});

/** The fields that the lines use. None is required, so that a newer server's events cannot stop a run. */
const dataSchema = z.object({
  subtask_id: text,
  subtask_ids: z.array(z.string()).catch([]),
  model: text,
  activity: text,
  error: text,
  reason: text,
  question: text,
  to: text,
  body: text,
  child: z.object({ id: text, agent: text }).catch({ id: '', agent: '' }),
  verdict: text,
  unproven: z.boolean().catch(false),
  checks: z.array(checkSchema).catch([]),
  findings: z.array(findingSchema).catch([]),
});

const line = (words: string, style?: Style): Line => ({ text: shorten(words, 400), style });

/** What an event tells a person. A line with no style is routine, and a live tree shows it better. */
export function linesOf({ type, data }: TaskEvent): Line[] {
  const {
    subtask_id: id,
    subtask_ids,
    model,
    activity,
    error,
    reason,
    question,
    to,
    body,
    child,
    verdict,
    unproven,
    checks,
    findings,
  } = dataSchema.parse(data);
  const findingLines = findings.map((finding) => line(`- ${describeFinding(finding)}`, 'yellow'));

  switch (type) {
    case 'work.designed':
      return [line(`The plan has ${count(data.count, 'subtask')}: ${subtask_ids.join(', ')}`)];
    case 'subtask.expanded':
      return [line(`${id}: added ${count(data.count, 'subtask')}: ${subtask_ids.join(', ')}`)];
    case 'subtask.skipped':
      return [line(`${id}: skipped. ${reason}`)];
    case 'subtask.started':
      return [line(`${id}: started${model && ` on ${model}`}`)];
    case 'execution.progressed':
      return [line(`${id}: ${activity}`)];
    case 'execution.denied':
      return [line(`${id}: was denied ${[data.tool, data.paths].flat().join(' ')}`, 'yellow')];
    case 'subtask.completed':
      return [line(`${id}: completed${data.cached ? ', from the cache' : ''}`)];
    case 'subtask.retrying':
      return [line(`${id}: will be tried again. ${error}`, 'yellow')];
    case 'subtask.deferred':
      return [line(`${id}: waiting. ${reason}`)];
    case 'subtask.waiting':
      return reason ? [line(`${id}: ${reason}`)] : [];
    case 'subtask.delegated':
      return [line(`${id}: started ${child.id}, with the agent ${child.agent}`)];
    case 'subtask.declined':
      return [line(`${id}: declined, and given to the agent ${to}. ${reason}`, 'yellow')];
    case 'message.sent':
      return [line(`${id || 'A person'} to ${to}: ${body}`)];
    case 'subtask.failed':
      return [line(`${id}: failed. ${error}`)];
    case 'subtasks.skipped':
      return [line(`${subtask_ids.join(', ')}: skipped. ${reason}`)];
    case 'escalation.opened':
      return [line(`${id || 'The task'}: blocked. ${question}`)];
    case 'gate.validated':
      return [
        ...checks.map(checkLine),
        ...findingLines,
        ...(unproven ? [line('No test shows the change yet.', 'yellow')] : []),
      ];
    case 'gate.reviewed':
      return verdict === 'approve'
        ? [
            line(
              data.reused
                ? 'The reviewer approved these files in an earlier task.'
                : 'The reviewer approves.',
              'green',
            ),
          ]
        : [line('The reviewer asks for changes.', 'yellow'), ...findingLines];
    case 'budget.warning':
      return [line('Most of the budget is spent.', 'yellow')];
    case 'task.paused':
      return [line('Paused.')];
    default:
      return [];
  }
}

function checkLine({ name, passed, reason, tests, isolation }: z.infer<typeof checkSchema>): Line {
  if (!passed) return line(`The check "${name}" failed. ${reason}`, 'yellow');
  const proof = tests ? count(tests.passed, 'test') : 'exit 0';
  return line(`The check "${name}" passed: ${proof}, isolated by ${isolation}.`, 'green');
}
