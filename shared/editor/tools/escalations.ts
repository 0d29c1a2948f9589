import { z } from 'zod';
import { pageSchema } from '../../api/schemas/common.js';
import { LIMITS } from '../../domain/limits.js';
import { MusterError } from '../../errors.js';
import { howToSettle, mayAnswer, questionOf, questionSchema } from '../questions.js';
import { idSchema, pagingInput, tool } from '../tool.js';

/** The ledger takes whoever holds a key for a person, so the answer itself says who gave it. */
const SIGNATURE = "\n\n(Answered by an editor's agent.)";

export const listEscalations = tool({
  name: 'list_escalations',
  title: 'List open questions',
  description:
    "The open questions of all the project's tasks, newest first, each with who may settle it and how.",
  effect: 'reads',
  input: pagingInput.extend({ limit: z.int().min(1).max(10).default(5) }),
  output: pageSchema(questionSchema),
  async run(query, { api, signal }) {
    const { items, next_cursor } = await api.listEscalations({ ...query, status: 'open' }, { signal });
    return { items: items.map(questionOf), next_cursor };
  },
});

export const answerEscalation = tool({
  name: 'answer_escalation',
  title: 'Answer a question',
  description:
    'Answer an escalation whose you_may_answer is true, so that the work goes on. Never put a secret in an answer. Approvals, permissions and overriding the gate are refused: they are for the user.',
  effect: 'steers',
  input: z.strictObject({
    escalation_id: idSchema,
    answer: z
      .string()
      .max(LIMITS.answerCharacters - SIGNATURE.length)
      .regex(/\S/, 'is empty; write something for the agent to read'),
  }),
  output: z.object({ escalation_id: z.string(), task_id: z.string(), status: z.string(), next: z.string() }),
  async run({ escalation_id, answer }, { api, signal }) {
    const escalation = await api.getEscalation(escalation_id, { signal });
    if (!mayAnswer(escalation)) {
      const refusal = `An agent may not answer an escalation of the kind "${escalation.kind}".`;
      throw new MusterError('invalid_input', `${refusal} ${howToSettle(escalation)}`);
    }
    const body = { answer: answer + SIGNATURE };
    const { task_id, status } = await api.resolveEscalation(escalation_id, body, { signal });
    return { escalation_id, task_id, status, next: 'Call watch_task.' };
  },
});
