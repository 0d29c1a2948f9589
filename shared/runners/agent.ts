/** Takes the place of the tool loop for an agent that has a `runner`. */
import { openingMessages, renderBrief, type Section } from '../agents/brief.js';
import type { AgentContext } from '../agents/context.js';
import type { Assignment } from '../agents/loop.js';
import { describeMail } from '../agents/team/briefing.js';
import { isWorker } from '../domain/subtask.js';
import { MusterError } from '../errors.js';
import { writesOutside, type RunnerChoice } from './choice.js';
import { MAX_SETBACKS } from './errand.js';
import { runOnce, takeChanges, type Provenance } from './program.js';
import type { ProgramOrder } from './protocol.js';

const MAX_CORRECTIONS = 2;

const provenances = new WeakMap<AgentContext['execution'], Provenance>();

/** Where the execution's answer came from, if from a runner. */
export function provenanceOf({ execution }: AgentContext): Provenance | undefined {
  return provenances.get(execution);
}

function outsideSections(
  { execution, phrase }: AgentContext,
  access: ProgramOrder['access'],
  format: Assignment<unknown>['format'],
): Section[] {
  const commands = execution.dispatch.checks.map(({ command }) => command.join(' ')).join('\n');
  const parts = [
    phrase(`runner_${access}`),
    access === 'write' && commands && phrase('runner_checks', { commands }),
    format && phrase('runner_format', { schema: JSON.stringify(format.schema) }),
  ];
  return [{ title: phrase('title_runner'), text: parts.filter(Boolean).join('\n\n') }];
}

function failed(message: string, retryable: boolean): MusterError {
  return new MusterError('agent_failed', message, { retryable });
}

export async function runOutside<Answer>(
  context: AgentContext,
  settings: RunnerChoice,
  assignment: Assignment<Answer>,
): Promise<Answer> {
  const { execution, agent, permissions, phrase } = context;
  const { dispatch, contents } = execution;
  const choice: RunnerChoice = { ...settings, model: dispatch.model ?? settings.model };
  const mayWrite = writesOutside(agent) && permissions.ofTool('write_file').effect === 'allow';
  // Whatever a planner or a reviewer does to its copy of the files is thrown away.
  const access = mayWrite && isWorker(dispatch) && dispatch.kind !== 'consult' ? 'write' : 'read';
  const opening = await openingMessages(context, async () => [
    ...(await assignment.brief()),
    ...outsideSections(context, access, assignment.format),
  ]);
  const parts = opening.map(({ content }) => content);

  for (let corrections = 0, setbacks = 0; ;) {
    const mail = await context.inbox.collect(corrections + setbacks === 0);
    if (mail.length > 0) parts.push(describeMail(context, mail));
    const { runId, summary } = await runOnce(context, { choice, access, prompt: parts.join('\n\n') });
    if (!summary || 'error' in summary) {
      // A run that the rest of a budget could not finish is tried again, which asks for more budget.
      const isSetback = !summary || summary.error === 'interrupted' || summary.was_cut_short;
      if (isSetback && ++setbacks < MAX_SETBACKS) continue;
      throw failed(summary?.text ?? 'No runner began the work.', summary?.error !== 'over_budget');
    }

    provenances.set(execution, summary.provenance);
    const answer = await contents.getText(summary.text);
    const refusal = access === 'write' ? await takeChanges(context, runId) : undefined;
    const reading =
      refusal === undefined ? await assignment.read(answer) : ({ ok: false, problem: refusal } as const);
    if (reading.ok) return reading.value;
    if (corrections++ >= MAX_CORRECTIONS)
      throw failed(`The answer could not be used: ${reading.problem}`, true);
    const sections = [
      { title: phrase('title_runner_answer'), text: answer },
      { title: phrase('title_now'), text: phrase('runner_again', { problem: reading.problem }) },
    ];
    parts.push(await renderBrief(sections, contents));
  }
}
