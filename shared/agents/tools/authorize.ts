/** Holds a call to the agent's permissions, and asks a person where they say so. */
import type { Denial } from '../../domain/denial.js';
import { excerpt } from '../../domain/stored-text.js';
import type { ToolCall } from '../../ports/models.js';
import type { AgentContext } from '../context.js';
import { ALLOWED, stricter, type Ruling } from '../permissions.js';
import { quoted } from './paths.js';
import { Denied, type Target, type Tool } from './tool.js';

const MAX_SHOWN_CHARACTERS = 3_000;
const MAX_PATHS = 10;
const MAX_PATH_CHARACTERS = 200;

interface Judgement extends Ruling {
  /** Absent if it is about the tool itself. */
  readonly target?: Target;
}

export function denialOf(
  reason: Denial['reason'],
  rule: Denial['rule'],
  paths: readonly string[] = [],
): Omit<Denial, 'tool'> {
  return { reason, rule, paths: paths.slice(0, MAX_PATHS).map((path) => excerpt(path, MAX_PATH_CHARACTERS)) };
}

/** The arguments as they will be read, so that no padding or repeated key hides them from a person. */
export function describeCall({ name, arguments: raw }: ToolCall): string {
  let text: string;
  try {
    text = JSON.stringify(JSON.parse(raw));
  } catch {
    text = JSON.stringify(raw);
  }
  const hidden = text.length - MAX_SHOWN_CHARACTERS;
  const rest = hidden > 0 ? ` [${hidden} more characters, which the transcript shows]` : '';
  return `${name} ${excerpt(text, MAX_SHOWN_CHARACTERS)}${rest}`;
}

function judge({ permissions, copy }: AgentContext, target: Target): Judgement {
  const { path, access, isOutside } = target;
  // A file that a person has let it see is not asked about again.
  if (isOutside || !copy.files.has(path)) return { ...permissions.ofPath(path, access), target };
  return { ...(access === 'read' ? ALLOWED : permissions.byRulesOf('write', path)), target };
}

/** Throws a `ToolError` unless the call may go ahead. A question is a step of its own, so this is not called inside one. */
export async function authorize(context: AgentContext, tool: Tool, call: ToolCall): Promise<void> {
  const { execution, agent, permissions, copy, phrase } = context;
  const ofTool: Judgement = permissions.ofTool(call.name);
  const targets = ofTool.effect === 'deny' ? [] : tool.targetsOf(call.arguments);
  const judgements = [ofTool, ...targets.map((target) => judge(context, target))];
  const { effect, rule, target } = judgements.reduce(stricter);
  if (effect === 'allow') return;

  const paths = judgements.flatMap((one) => (one.effect === effect && one.target?.path) || []);
  if (effect === 'deny') {
    const what = target ? `${target.access} ${quoted(target.path)}` : `use ${call.name}`;
    throw new Denied(phrase('denied_by_rule', { what }), denialOf('rule', rule, paths));
  }

  const answer = await execution.step('permission', () => {
    const about = paths.length > 0 ? ` on ${quoted(paths.join(', '))}` : '';
    const question = `May the agent ${agent.name} make this call${about}? Only "yes" allows it.\n${describeCall(call)}`;
    return Promise.resolve(
      execution.answerTo({ reason: 'permission', question, options: ['yes', 'no'] }) ?? '',
    );
  });
  if (!/^\s*(yes|y|allow|approve)[.!]?\s*$/i.test(answer))
    throw new Denied(phrase('denied_by_person', { answer: answer || 'no' }), denialOf('person', rule, paths));
  for (const { path, isOutside } of targets) if (!isOutside) copy.reveal(path);
}
