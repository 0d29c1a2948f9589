import { goalSection, historySections, inputSections } from '../../agents/brief.js';
import { runAgent } from '../../agents/loop.js';
import { readAnswer } from '../../agents/team/answer-schema.js';
import type { Job } from './job.js';
import { readableProjectSections } from './work-brief.js';
import { READING_TOOLS } from './work.js';

/** An answer changes nothing, and waits for nobody. */
const CONSULTING_TOOLS = [...READING_TOOLS, 'search_web', 'fetch_url'];

/** Answers another agent's question: by name, or for a subtask that has finished. */
export const consult: Job = async (context) => {
  const { execution, agent, phrase } = context;
  const { instructions, team } = execution.dispatch;
  const schema = team.origin?.schema ?? null;
  const output = await runAgent(context, {
    brief: async () => [
      goalSection(context),
      ...(await readableProjectSections(context)),
      ...inputSections(context, []),
      ...historySections(context),
      { title: phrase('title_asked', { subtask_id: team.origin?.parent ?? '' }), text: instructions },
      {
        title: phrase('title_now'),
        text: schema === null ? phrase('consult') : phrase('consult_with_schema', { schema }),
      },
    ],
    tools: agent.tools.filter((name) => CONSULTING_TOOLS.includes(name)),
    read: (text) =>
      text.trim() === '' ? { ok: false, problem: phrase('empty_answer') } : readAnswer(text, schema),
  });
  return { output };
};
