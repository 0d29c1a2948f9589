import type { AgentContext } from '../../agents/context.js';
import { outputFormat, readOutput, requireInput } from '../../agents/contract.js';
import { grantsOf } from '../../agents/definition.js';
import { mayDraft, writeByDrafts } from '../../agents/drafts/draft.js';
import { judgeFinish } from '../../agents/finishing.js';
import { runAgent } from '../../agents/loop.js';
import { isFullyEquipped, toolsForTeamsOnly } from '../../agents/team/briefing.js';
import { handoffOf } from '../../agents/team/handoff.js';
import type { Parsed } from '../../models/structured.js';
import { unfetchedCitations } from '../../web/citations.js';
import type { Job } from './job.js';
import { draftBrief, isShownWhole, workBrief } from './work-brief.js';

const MAX_RESULTS_HANDED_ON = 10;

export const READING_TOOLS = ['list_files', 'read_file', 'search_files'];

/** What the agent's definition has Muster add to its answer. */
async function appendices(
  { execution, agent, history, phrase }: AgentContext,
  answer: string,
): Promise<string[]> {
  const results = history.filter(({ tool }) => agent.hands_on.includes(tool)).slice(-MAX_RESULTS_HANDED_ON);
  const fetched = history.flatMap((record) => record.fetched ?? []);
  const unfetched = agent.cites_sources ? unfetchedCitations(answer, fetched) : [];
  const addresses = unfetched.map((address) => `- ${address}`).join('\n');
  return [
    ...(await Promise.all(results.map(({ text }) => execution.contents.getText(text)))),
    addresses && phrase('unfetched_citations', { addresses }),
  ];
}

/** A subtask of the plan, or the mending of what the gate sent back. */
export const work: Job = async (context) => {
  const { execution, agent, copy, phrase } = context;
  await requireInput(context);
  if (mayDraft(context) && isShownWhole(context))
    return { output: await writeByDrafts(context, () => draftBrief(context)), handoff: handoffOf(context) };
  // An agent that has been shown every file, and changes none, would only be distracted by ways to read them.
  const hasSeenAll =
    isShownWhole(context) && copy.hiddenPaths.length === 0 && !agent.tools.includes('write_file');
  let wasReminded = false;
  const problemWith = (text: string): string | undefined => {
    if (text.trim() === '') return 'empty_answer';
    // Small models show the mended code instead of saving it, which would waste a round of the gate.
    if (execution.dispatch.kind !== 'mend' || wasReminded || !text.includes('```')) return undefined;
    wasReminded = true;
    return 'unsaved_code';
  };
  const read = async (answer: string): Promise<Parsed<string>> => {
    const problem = copy.changes.length === 0 && problemWith(answer);
    if (problem) return { ok: false, problem: phrase(problem) };
    const shaped = await readOutput(context, answer);
    if (shaped?.ok === false) return shaped;
    const finish = await judgeFinish(context);
    if (!finish.isMet) return { ok: false, problem: finish.text };
    if (shaped) return shaped;
    const parts = [answer, finish.text, ...(await appendices(context, answer))];
    return { ok: true, value: parts.filter(Boolean).join('\n\n') };
  };
  const output = await runAgent(context, {
    brief: () => workBrief(context),
    tools: [...grantsOf(agent), 'remember', ...(execution.dispatch.revisable ? ['reject_plan'] : [])],
    unlisted: [
      ...(hasSeenAll && !isFullyEquipped(context) ? READING_TOOLS : []),
      ...toolsForTeamsOnly(context),
    ],
    format: outputFormat(context),
    read,
  });
  return { output, handoff: handoffOf(context) };
};
