/** What an agent is told of its subtask and of the project's files. */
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
import { outputSection } from '../../agents/contract.js';
import { guidesFor, isGuide } from '../../agents/guides.js';
import { readNotes, type Note } from '../../agents/notes.js';
import { suppliedVersions } from '../../agents/project-checks.js';
import { teamSections } from '../../agents/team/briefing.js';
import { showFile } from '../../agents/texts.js';
import { changedPaths, sortedByPath } from '../../workspace/workspace.js';

/** A project this small is shown whole, which saves the turns that reading it would take. */
const MAX_SHOWN_BYTES = 8_000;

export function isShownWhole({ copy }: AgentContext): boolean {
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

/** An agent that cannot read files is told nothing of them. */
export async function readableProjectSections(context: AgentContext): Promise<Section[]> {
  return context.agent.tools.includes('read_file')
    ? [...projectSections(context), ...(await smallProjectSections(context))]
    : [];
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
export async function workBrief(context: AgentContext): Promise<Section[]> {
  const notes = await readNotes(context);
  const project = await readableProjectSections(context);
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

/** Short, and with no mention of tools. */
export async function draftBrief(context: AgentContext): Promise<Section[]> {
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
