import {
  goalSection,
  historySections,
  inputSections,
  projectSections,
  type Section,
} from '../../agents/brief.js';
import type { AgentContext } from '../../agents/context.js';
import { runAgent } from '../../agents/loop.js';
import { sortedByPath } from '../../workspace/workspace.js';
import type { Job } from './job.js';

/** A project this small is shown whole, which saves the turns that reading it would take. */
const MAX_SHOWN_BYTES = 8_000;

const READING_TOOLS = ['list_files', 'read_file', 'search_files'];

function isShownWhole({ copy }: AgentContext): boolean {
  return copy.size <= MAX_SHOWN_BYTES;
}

export async function smallProjectSections(context: AgentContext): Promise<Section[]> {
  const { copy, phrase } = context;
  const files = isShownWhole(context) ? sortedByPath(copy.files) : [];
  return Promise.all(
    files.map(async ([path, file]) => ({
      title: phrase('title_file', { path }),
      text: await copy.readText(file),
    })),
  );
}

async function brief(context: AgentContext): Promise<Section[]> {
  const { execution, agent, phrase } = context;
  const { kind, instructions, inputs } = execution.dispatch;
  const project = agent.tools.includes('read_file')
    ? [...projectSections(context), ...(await smallProjectSections(context))]
    : [];
  const task = { title: phrase('title_instructions'), text: instructions };
  const rest =
    kind === 'mend'
      ? [
          task,
          ...inputs.map(({ output }) => ({ title: phrase('title_sent_back'), text: output })),
          { title: phrase('title_now'), text: phrase('mend') },
        ]
      : [...inputSections(context), task];
  return [goalSection(context), ...project, ...historySections(context), ...rest];
}

/** A subtask of the plan, or the mending of what the gate sent back. */
export const work: Job = async (context) => {
  const { execution, agent, copy, phrase } = context;
  // An agent that has been shown every file, and changes none, would only be distracted by ways to read them.
  const hasSeenAll = isShownWhole(context) && !agent.tools.includes('write_file');
  let wasReminded = false;
  const problemWith = (text: string): string | undefined => {
    if (text.trim() === '') return 'empty_answer';
    // Small models show the mended code instead of saving it, which would waste a round of the gate.
    if (execution.dispatch.kind !== 'mend' || wasReminded || !text.includes('```')) return undefined;
    wasReminded = true;
    return 'unsaved_code';
  };
  const output = await runAgent<string>(context, {
    brief: () => brief(context),
    tools: execution.dispatch.revisable ? [...agent.tools, 'reject_plan'] : agent.tools,
    unlisted: hasSeenAll ? READING_TOOLS : [],
    read: (text) => {
      const problem = copy.changes.length === 0 && problemWith(text);
      return problem ? { ok: false, problem: phrase(problem) } : { ok: true, value: text };
    },
  });
  return { output };
};
