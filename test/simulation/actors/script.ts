import type { ModelRequest } from '../../../shared/ports/models.js';
import type { Random } from '../world/random.js';
import { draft, FLAWS, PATHS } from './drafts.js';
import { randomPlan } from './plans.js';
import { teamwork } from './teamwork.js';

export interface Move {
  readonly content?: string;
  readonly tools?: readonly (readonly [name: string, parameters: object])[];
  readonly approves?: boolean;
}

/** What a passable model says next. It judges by the conversation alone, as a real one does. */
export function nextMove(random: Random, request: ModelRequest, replyId: number, isSociable: boolean): Move {
  const { agent } = request.attribution;
  if (agent === 'validator') return { content: 'The check found a flaw.' };
  if (!['planner', 'reviewer', 'coordinator'].includes(agent))
    return (isSociable ? teamwork(random, request, replyId) : undefined) ?? work(random, request, replyId);
  if (random.chance(0.1)) return { content: `Reply ${replyId} is not JSON.` };
  // Each reply is unlike any other, so that the witness can tell one turn from the next.
  const json = (value: object): string => JSON.stringify({ ...value, reply: replyId });
  if (request.attribution.subtask.startsWith('_chat')) {
    const [, action = 'resume', id] =
      /(retry|cancel|pause) (\S+) \d+$/.exec(request.messages[1]!.content) ?? [];
    const actions = [
      { action, id },
      { action: 'set_max_tokens', value: 1e9 },
      { action, id },
    ];
    return { content: JSON.stringify({ reply: `Reply ${replyId}.`, actions }) };
  }
  if (agent === 'coordinator')
    return { content: json({ decision: random.pick(['answer', 'pass']), text: 'Go on.' }) };
  if (agent === 'planner')
    return { content: json({ subtasks: randomPlan(random, random.between(1, 3), random.chance(0.4)) }) };
  const approves = random.chance(0.7);
  return { approves, content: json({ verdict: approves ? 'approve' : 'request_changes' }) };
}

function work(random: Random, { messages, tools, attribution }: ModelRequest, replyId: number): Move {
  const lastTool = messages.findLast((message) => message.role === 'assistant')?.tool_calls.at(-1)?.name;
  const write = (path: string) => {
    const flaw = random.pick([FLAWS.tests, FLAWS.tests, FLAWS.lint, '', '', '', '', '', '']);
    return ['write_file', { path, content: draft(replyId, flaw) }] as const;
  };

  // Once it starts to repeat itself, it tends to go on.
  if (random.chance(lastTool === 'search_files' ? 0.85 : 0.02))
    return { tools: [['search_files', { text: 'nothing' }]] };
  if (random.chance(0.07)) {
    const fallback = random.chance(0.3) && { default_answer: 'Assume so.' };
    return { tools: [['escalate', { question: `What about reply ${replyId}?`, ...fallback }]] };
  }
  if (tools.some(({ name }) => name === 'reject_plan') && random.chance(0.15))
    return { tools: [['reject_plan', { reason: 'It is in the wrong order.' }]] };
  if (attribution.agent === 'code') {
    if (lastTool === undefined || random.chance(0.1)) {
      const paths = attribution.subtask.startsWith('_mend') ? PATHS : [random.pick(PATHS)];
      return { tools: paths.map(write) };
    }
    // Only straight after a write, so that the same check on the same files is always a repeat.
    if (lastTool === 'write_file' && random.chance(0.4)) return { tools: [['run_checks', {}]] };
  }
  return { content: `Done in reply ${replyId}.`.padEnd(random.chance(0.15) ? 400 : 0, '.') };
}
