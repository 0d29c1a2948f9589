/** A blocked task's escalations: asked at a terminal, and otherwise left with the command that answers each. */
import { InvalidArgumentError } from 'commander';
import { MusterClientError, type Escalation, type MusterClient, type Task } from '../../sdk/index.js';
import { dollars, integer } from '../input/flags.js';
import { ask } from '../input/prompt.js';
import { say } from '../output/terminal.js';

const isAboutDollars = ({ question }: Escalation): boolean => question.includes('max_usd');

/** An agent's share and the project's budget are changed by commands of their own, and then answered like any question. */
const isTaskBudget = ({ scope }: Escalation): boolean => scope === 'task';

export function describeQuestion({ subtask_id, kind, question, options }: Escalation): string {
  if (kind !== 'question' && kind !== 'approval')
    return `${subtask_id ?? 'The task'} is blocked: ${question}`;
  return `${subtask_id ?? 'The task'} asks: ${question}${options.length > 0 ? ` (${options.join(' / ')})` : ''}`;
}

/** The words after `muster` that would get past an escalation. */
export function remedyFor(escalation: Escalation): string {
  if (!isTaskBudget(escalation)) return `answer ${escalation.id} "YOUR ANSWER"`;
  return `budget ${escalation.task_id} ${isAboutDollars(escalation) ? '--max-usd DOLLARS' : '--max-tokens N'}`;
}

/** Asks the task's first open question, and passes the answer on. Gives false if the person gave none. */
export async function askQuestion(client: MusterClient, task: Task): Promise<boolean> {
  const [escalation] = task.open_escalations;
  if (!escalation) return false;
  say(describeQuestion(escalation), 'yellow');

  const isBudget = isTaskBudget(escalation);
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
