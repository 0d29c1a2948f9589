/** Sorts a task's transcript into what a teacher may see, and what must never reach a lesson. */
import type { MusterClient } from '../../sdk/index.js';
import type { Files } from '../eval/problem.js';
import { SUBTASK } from './practice.js';

export interface Trajectory {
  /** The agent's own words and tool calls. */
  readonly own: string;
  /** What tools, checks and other agents said to it. */
  readonly heard: string;
  /** It may have read text from beyond the problem, which its own words could then carry. */
  readonly wentOutside: boolean;
}

/** These reach only the problem's files and the sandbox, which has no network. Any other tool counts as outside. */
const INSIDE_TOOLS = [
  'read_file',
  'list_files',
  'search_files',
  'write_file',
  'edit_file',
  'delete_file',
  'run_checks',
  'run_command',
  'find_smells',
  'show_impact',
  'escalate',
];

/** A text this long that the agent copied from the problem is not shown again. */
const MIN_ECHO_CHARACTERS = 40;

export function withoutEchoes(text: string, files: Files): string {
  return Object.values(files)
    .map((content) => content.trim())
    .filter(({ length }) => length >= MIN_ECHO_CHARACTERS)
    .reduce((rest, content) => rest.replaceAll(content, '…'), text);
}

export async function trajectoryOf(client: MusterClient, taskId: string): Promise<Trajectory> {
  const { executions } = await client.getSubtask(taskId, SUBTASK);
  const transcripts = await Promise.all(executions.map(({ id }) => client.getExecution(taskId, id)));
  const steps = transcripts.flatMap((transcript) => transcript.steps);
  const replies = steps.flatMap((step) =>
    step.type === 'model_call' && step.finish !== 'error' ? [step] : [],
  );
  const turns = replies.flatMap(({ text, tool_calls }) => [
    text,
    ...tool_calls.map((call) => `${call.name} ${call.arguments}`),
  ]);
  return {
    own: turns.filter(Boolean).join('\n'),
    heard: steps.flatMap((step) => ('files' in step ? [step.text] : [])).join('\n'),
    wentOutside: replies.some(({ tool_calls }) =>
      tool_calls.some(({ name }) => !INSIDE_TOOLS.includes(name)),
    ),
  };
}
