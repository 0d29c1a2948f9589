/** Which escalations an editor's agent may answer, and how it is shown them. */
import { z } from 'zod';
import type { EscalationView } from '../api/schemas/escalation.js';
import { excerpt } from '../domain/stored-text.js';

/** An answer to these is only advice. Any other kind, a new one too, asks for consent, and is a person's. */
const ADVISORY: readonly EscalationView['kind'][] = ['question', 'refusal', 'stalled', 'gate'];

const QUESTION_CHARACTERS = 2_000;
const OPTIONS = 10;
const OPTION_CHARACTERS = 200;

export const questionSchema = z.object({
  escalation_id: z.string(),
  task_id: z.string(),
  kind: z.string(),
  you_may_answer: z.boolean(),
  how_to_settle: z.string(),
  untrusted_question: z.string(),
  untrusted_options: z.array(z.string()),
});

export const mayAnswer = ({ kind }: EscalationView): boolean => ADVISORY.includes(kind);

export function howToSettle(escalation: EscalationView): string {
  const { id, kind, scope } = escalation;
  if (kind === 'gate')
    return 'The work did not pass. Call read_evidence, then answer_escalation with advice for more rounds. Only a person can override the gate.';
  if (mayAnswer(escalation)) return 'Call answer_escalation. If you do not know the answer, ask the user.';
  if (kind === 'budget' && scope === 'task')
    return 'Ask the user whether to spend more, then call change_budget.';
  return `Only a person may settle this. Show it to the user, who can use the console's inbox or "muster answer ${id} ANSWER". Do not run that for them.`;
}

export function questionOf(escalation: EscalationView): z.infer<typeof questionSchema> {
  const { id, task_id, kind, question, options } = escalation;
  return {
    escalation_id: id,
    task_id,
    kind,
    you_may_answer: mayAnswer(escalation),
    how_to_settle: howToSettle(escalation),
    untrusted_question: excerpt(question, QUESTION_CHARACTERS),
    untrusted_options: options.slice(0, OPTIONS).map((option) => excerpt(option, OPTION_CHARACTERS)),
  };
}
