/** Sorts a task's transcript into what a teacher may see, and what must never reach a lesson. */
import type { Execution, MusterClient } from '../../sdk/index.js';
import type { Files } from '../eval/problem.js';
import { SUBTASK } from './practice.js';

export interface Trajectory {
  /** The agent's own words and tool calls. */
  readonly own: string;
  /** What tools, checks and other agents said to it. */
  readonly heard: string;
  /** It may have read text from beyond the problem, which its own words could then carry. */
  readonly wentOutside: boolean;
  /** It wrote on after reading what a command or a check printed. */
  readonly readOutput: boolean;
}

const RUNNING_TOOLS = ['run_checks', 'run_command'];

/** These reach only the problem's files and the sandbox, which has no network. Any other tool counts as outside. */
const INSIDE_TOOLS = [
  'read_file',
  'list_files',
  'search_files',
  'write_file',
  'edit_file',
  'delete_file',
  ...RUNNING_TOOLS,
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

function repliesAfterOutput(steps: Execution['steps']): boolean {
  const earlier = steps.slice(
    0,
    steps.findLastIndex(({ type }) => type === 'model_call'),
  );
  const calls = earlier.flatMap((step) => (step.type === 'model_call' ? step.tool_calls : []));
  // A result that no call asked for is that of a check in the agent's definition.
  const results = earlier.filter(({ type }) => type === 'tool_result');
  return (
    earlier.some(({ type }) => type === 'check') ||
    calls.some(({ name }) => RUNNING_TOOLS.includes(name)) ||
    results.length > calls.length
  );
}

export async function trajectoryOf(client: MusterClient, taskId: string): Promise<Trajectory> {
  const { executions, depends_on } = await client.getSubtask(taskId, SUBTASK);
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
    // Its only possible dependency is the first run of the checks, whose output is then in its prompt.
    readOutput: depends_on.length > 0 || repliesAfterOutput(steps),
    own: turns.filter(Boolean).join('\n'),
    heard: steps.flatMap((step) => ('files' in step ? [step.text] : [])).join('\n'),
    wentOutside: replies.some(({ tool_calls }) =>
      tool_calls.some(({ name }) => !INSIDE_TOOLS.includes(name)),
    ),
  };
}
