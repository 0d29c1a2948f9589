/** A blocked task's escalations: asked at a terminal, and otherwise left with the command that answers each. */
import { InvalidArgumentError } from 'commander';
import { MusterClientError, type Escalation, type MusterClient, type Task } from '../../sdk/index.js';
import { dollars, integer } from '../input/flags.js';
import { ask } from '../input/prompt.js';
import { say } from '../output/terminal.js';

const isAboutDollars = ({ question }: Escalation): boolean => question.includes('max_usd');

const agentIn = ({ question }: Escalation): string | undefined => /the agent "([\w-]+)"/.exec(question)?.[1];

/** The budget for learning has the same scope, but is answered like any question once it has been raised. */
export const isProjectBudget = ({ scope, question }: Escalation): boolean =>
  scope === 'project' && question.startsWith("The project's");

export function describeQuestion({ subtask_id, kind, question, options }: Escalation): string {
  if (kind !== 'question' && kind !== 'approval')
    return `${subtask_id ?? 'The task'} is blocked: ${question}`;
  return `${subtask_id ?? 'The task'} asks: ${question}${options.length > 0 ? ` (${options.join(' / ')})` : ''}`;
}

/** The words after `muster` that would get past an escalation. */
export function remedyFor(escalation: Escalation): string {
  const { id, task_id, scope } = escalation;
  const cap = isAboutDollars(escalation) ? '--max-usd DOLLARS' : '--max-tokens N';
  if (scope === 'task') return `budget ${task_id} ${cap}`;
  if (scope === 'agent') return `budget ${task_id} --agent ${agentIn(escalation) ?? 'NAME'} ${cap}`;
  return isProjectBudget(escalation) ? `project-budget ${cap}` : `answer ${id} "YOUR ANSWER"`;
}

/** Asks the task's first open question, and passes the answer on. Gives false if the person gave none. */
export async function askQuestion(client: MusterClient, task: Task): Promise<boolean> {
  const [escalation] = task.open_escalations;
  // No answer gets past these two, which have commands of their own.
  if (!escalation || escalation.scope === 'agent' || isProjectBudget(escalation)) return false;
  say(describeQuestion(escalation), 'yellow');

  const isBudget = escalation.scope === 'task';
  const inDollars = isAboutDollars(escalation);
  const wanted = isBudget ? `New cap in ${inDollars ? 'dollars' : 'tokens'}` : 'Your answer';
  for (;;) {
    const answer = await ask(`${wanted} (Enter to leave it for later): `);
    if (!answer) return false;
    try {
      if (!isBudget) await client.resolveEscalation(escalation.id, { answer });
      else if (inDollars) await client.changeBudget(task.id, { max_usd: dollars(answer) });
      else await client.changeBudget(task.id, { max_tokens: integer(task.budget.max_tokens + 1)(answer) });
      return true;
    } catch (error) {
      const code = error instanceof MusterClientError && error.code;
      if (!(error instanceof InvalidArgumentError) && code !== 'invalid_input' && code !== 'wrong_state') {
        throw error;
      }
      say((error as Error).message, 'yellow');
      // Someone else has answered, or ended the task, in the meantime.
      if (code === 'wrong_state') return true;
    }
  }
}
