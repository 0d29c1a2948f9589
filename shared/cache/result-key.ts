/** All that a subtask's result depends on, and the signs that it came to depend on more. */
import { goalShown } from '../agents/brief.js';
import type { AgentContext } from '../agents/context.js';
import { agentFingerprint } from '../agents/fingerprint.js';
import { readNotes } from '../agents/notes.js';
import { suppliedVersions } from '../agents/project-checks.js';
import { systemPrompt } from '../agents/system-prompt.js';
import { TOOLS } from '../agents/tools/registry.js';
import type { JournalEntry } from '../core/journal.js';
import type { Dispatch } from '../domain/dispatch.js';
import { hashOfFiles } from '../workspace/workspace.js';
import { cacheKeyOf } from './store.js';

/** A check's output has timings in it, so what it showed stands in for its text. */
function inputsOf({ kind, inputs, baseline, caching }: Dispatch): unknown {
  if (kind === 'review') return caching?.assurance;
  return inputs.map((input) => (input.subtask_id.startsWith('_baseline') ? baseline : input));
}

/** Long texts go in by their hash. What has been learned is left out, since each lesson would empty the cache. */
export async function resultKeyOf(context: AgentContext): Promise<string> {
  const { execution, agent, agents, model, copy } = context;
  const { dispatch } = execution;
  const { kind, instructions, checks, allow_unchecked } = dispatch;
  const { waive, allow_edit, change, benchmark, environment } = dispatch;
  return cacheKeyOf({
    kind,
    goal: goalShown(dispatch),
    instructions,
    twins: dispatch.caching?.twins,
    agent: [agent.version, await agentFingerprint(agent, agents), systemPrompt(context)],
    model: [model.name, model.drafts],
    inputs: agent.blind ? null : inputsOf(dispatch),
    notes: await readNotes(context),
    files: [hashOfFiles(copy.files), [...copy.conflicts].sort(), copy.hiddenPaths.sort()],
    supplied: hashOfFiles(await suppliedVersions(context)),
    checks,
    terms: [allow_unchecked, waive, allow_edit, change, benchmark, environment],
  });
}

/** What it was told beside its key, before it began. */
export function extraInputOf({ hint, team }: Dispatch): string | undefined {
  if (hint !== null) return 'A person gave it a hint.';
  return team.mail.messages.length > 0 ? 'It had mail.' : undefined;
}

const SELF_CONTAINED_STEPS = new Set(['cache', 'prompt', 'advice', 'tool', 'check']);

const STEP_REASONS: Readonly<Record<string, string>> = {
  mail: 'It had mail.',
  answer: 'A person answered it.',
  permission: 'It asked for a permission.',
  tools: 'It has tools of an MCP server.',
};

function outsideEffectIn(entry: JournalEntry, model: string): string | undefined {
  if (entry.type === 'hold') return 'A runner did its work.';
  if (entry.type === 'call' && entry.model !== model)
    return `It ran on ${entry.model}, in place of ${model}.`;
  if (entry.type !== 'step' || SELF_CONTAINED_STEPS.has(entry.name)) return undefined;
  return STEP_REASONS[entry.name] ?? 'It dealt with something outside itself.';
}

/** Why a finished execution's result is not a function of its key alone, if it is not. */
export function reasonNotToStore(
  { execution, history }: AgentContext,
  journal: readonly JournalEntry[],
  model: string,
): string | undefined {
  const outsider = history.find(({ tool }) => TOOLS.has(tool) && !TOOLS.get(tool)?.isSelfContained);
  if (outsider) return `It called ${outsider.tool}, which reaches beyond the subtask.`;
  if (history.some(({ denial }) => denial)) return 'One of its calls was denied.';
  const reasons = journal.flatMap((entry) => outsideEffectIn(entry, model) ?? []);
  return extraInputOf(execution.dispatch) ?? reasons[0];
}
