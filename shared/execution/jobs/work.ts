import {
  goalSection,
  historySections,
  inputSections,
  inputsOf,
  noteSections,
  projectSections,
  type Section,
} from '../../agents/brief.js';
import type { AgentContext } from '../../agents/context.js';
import { mayDraft, writeByDrafts } from '../../agents/drafts/draft.js';
import { outputFormat, outputSection, readOutput, requireInput } from '../../agents/contract.js';
import { grantsOf } from '../../agents/definition.js';
import { judgeFinish } from '../../agents/finishing.js';
import { guidesFor, isGuide } from '../../agents/guides.js';
import { runAgent, type Reading } from '../../agents/loop.js';
import { readNotes, type Note } from '../../agents/notes.js';
import { suppliedVersions } from '../../agents/project-checks.js';
import { isFullyEquipped, teamSections, toolsForTeamsOnly } from '../../agents/team/briefing.js';
import { handoffOf } from '../../agents/team/handoff.js';
import { showFile } from '../../agents/texts.js';
import { unfetchedCitations } from '../../web/citations.js';
import { changedPaths, sortedByPath } from '../../workspace/workspace.js';
import type { Job } from './job.js';

/** A project this small is shown whole, which saves the turns that reading it would take. */
const MAX_SHOWN_BYTES = 8_000;
const MAX_RESULTS_HANDED_ON = 10;

export const READING_TOOLS = ['list_files', 'read_file', 'search_files'];

function isShownWhole({ copy }: AgentContext): boolean {
  return copy.size <= MAX_SHOWN_BYTES;
}

export async function smallProjectSections(context: AgentContext): Promise<Section[]> {
  const { copy, phrase } = context;
  const files = isShownWhole(context) ? sortedByPath(copy.files).filter(([path]) => !isGuide(path)) : [];
  return Promise.all(
    files.map(async ([path, file]) => ({
      title: phrase('title_file', { path }),
      text: await showFile(context, file),
    })),
  );
}

/** The guides above the files that it is shown, or that the task has changed so far. */
async function guideSections(context: AgentContext): Promise<Section[]> {
  const { files } = context.copy;
  const paths = isShownWhole(context)
    ? [...files.keys()]
    : changedPaths(await suppliedVersions(context), files);
  return guidesFor(context, paths);
}

function resultSections(context: AgentContext, notes: readonly Note[]): Section[] {
  const { execution, agent } = context;
  return execution.dispatch.kind === 'mend' || agent.blind ? [] : inputSections(context, notes);
}

function taskSections(context: AgentContext): Section[] {
  const { execution, phrase } = context;
  const task = { title: phrase('title_instructions'), text: execution.dispatch.instructions };
  if (execution.dispatch.kind !== 'mend') return [task];
  return [
    task,
    ...inputsOf(context).map(({ output }) => ({ title: phrase('title_sent_back'), text: output })),
    { title: phrase('title_now'), text: phrase('mend') },
  ];
}

/** Ordered by what shares it: the agent, the repository, the task, subtasks with the same inputs, and this one alone. */
async function brief(context: AgentContext): Promise<Section[]> {
  const notes = await readNotes(context);
  const project = context.agent.tools.includes('read_file')
    ? [...projectSections(context), ...(await smallProjectSections(context))]
    : [];
  const team = await teamSections(context);
  return [
    team.rules,
    ...(await guideSections(context)),
    goalSection(context),
    ...project,
    ...noteSections(context, notes),
    ...resultSections(context, notes),
    team.mates,
    ...historySections(context),
    ...taskSections(context),
    outputSection(context),
  ];
}

/** Brief, and with no mention of tools. */
async function draftBrief(context: AgentContext): Promise<Section[]> {
  const notes = await readNotes(context);
  return [
    ...(await guideSections(context)),
    ...(await smallProjectSections(context)),
    ...noteSections(context, notes),
    ...historySections(context),
    goalSection(context),
    ...resultSections(context, notes),
    ...taskSections(context).filter(({ text }) => text !== context.phrase('mend')),
  ];
}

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
  const read = async (answer: string): Promise<Reading<string>> => {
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
    brief: () => brief(context),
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
