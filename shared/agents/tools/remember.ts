import { z } from 'zod';
import { builtInTool, ToolError } from './tool.js';

export const MAX_NOTE_CHARACTERS = 500;
const MAX_NOTES = 5;

/** The note goes no further than the journal. The learner files it once the task has ended, and judges its trust. */
export const remember = builtInTool({
  name: 'remember',
  isTrusted: true,
  isAvailable: ({ execution }) => execution.dispatch.learning?.practice === false,
  parameters: z.object({ note: z.string().trim().min(1).max(MAX_NOTE_CHARACTERS) }),
  run({ note }, { history, phrase }) {
    if (history.filter((record) => record.note).length >= MAX_NOTES)
      throw new ToolError(phrase('too_many_notes', { count: MAX_NOTES }));
    return { text: phrase('remembered'), note };
  },
});
