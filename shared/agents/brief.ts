import { outlineOf } from '../analysis/outline.js';
import type { Contents } from '../core/contents.js';
import type { Dispatch } from '../domain/dispatch.js';
import { excerpt, type StoredText } from '../domain/stored-text.js';
import { adviceFor, adviceSection } from '../learning/advice.js';
import type { Message } from '../ports/models.js';
import type { AgentContext } from './context.js';
import type { Note } from './notes.js';
import { describeHandoff } from './team/handoff.js';
import { systemPrompt } from './system-prompt.js';
import { knownPaths } from './tools/paths.js';

/** One part of what an agent is told. An empty one is left out. */
export interface Section {
  readonly title: string;
  readonly text: StoredText;
}

export interface StoredPrompt {
  readonly system: StoredText;
  readonly sections: readonly Section[];
}

const MAX_OUTLINE_LINES = 100;

export async function renderBrief(sections: readonly Section[], contents: Contents): Promise<string> {
  const parts = await Promise.all(
    sections.map(async ({ title, text }) => `# ${title}\n${await contents.getText(text)}`),
  );
  return parts.join('\n\n');
}

/**
 * Journals the opening prompt, each long text by its hash, so that a resumed execution reads the same one.
 * Advice comes last, and leaves what a provider has cached as it was. A review takes its advice in a second look.
 */
export async function openingMessages(
  context: AgentContext,
  brief: () => Promise<readonly Section[]> | readonly Section[],
): Promise<Message[]> {
  const { execution, agent } = context;
  const { contents } = execution;
  const advice = execution.dispatch.kind === 'review' ? [] : await adviceFor(context);
  const store = async (text: StoredText): Promise<StoredText> =>
    typeof text === 'string' ? contents.putText(text) : text;
  const { system, sections } = await execution.step<StoredPrompt>('prompt', async () => ({
    system: await store(systemPrompt({ execution, agent })),
    sections: await Promise.all(
      [...(await brief()), adviceSection(context, advice)]
        .filter(({ text }) => text !== '')
        .map(async ({ title, text }) => ({ title, text: await store(text) })),
    ),
  }));
  return [
    { role: 'system', content: await contents.getText(system) },
    { role: 'user', content: await renderBrief(sections, contents) },
  ];
}

export function goalShown({ goal, omits_goal }: Dispatch): string {
  return omits_goal ? '' : goal;
}

export function goalSection({ execution, phrase }: AgentContext): Section {
  return { title: phrase('title_goal'), text: goalShown(execution.dispatch) };
}

export function noteSections({ phrase }: AgentContext, notes: readonly Note[]): Section[] {
  return notes.map(({ subtask_id, text }) => ({ title: phrase('title_note', { subtask_id }), text }));
}

/** The gate runs the agent's own code on every file, so what that prints could be any of them. */
export function inputsOf({ execution, copy, phrase }: AgentContext): Dispatch['inputs'] {
  const { inputs } = execution.dispatch;
  if (copy.hiddenPaths.length === 0) return inputs;
  return inputs.map((input) =>
    /^_(baseline|validate)/.test(input.subtask_id) ? { ...input, output: phrase('output_withheld') } : input,
  );
}

/** The outputs of the subtask's dependencies, but for those that it is shown as notes. */
export function inputSections(context: AgentContext, notes: readonly Note[]): Section[] {
  const { phrase } = context;
  return inputsOf(context)
    .filter((input) => !notes.some(({ subtask_id }) => subtask_id === input.subtask_id))
    .flatMap(({ subtask_id, output, handoff }) => [
      { title: phrase('title_input', { subtask_id }), text: output },
      { title: phrase('title_handoff', { subtask_id }), text: describeHandoff(context, handoff) },
    ]);
}

export function projectSections(context: AgentContext): Section[] {
  const { execution, phrase } = context;
  return [
    { title: phrase('title_files'), text: outlineOf(knownPaths(context), MAX_OUTLINE_LINES) },
    {
      title: phrase('title_checks'),
      text: execution.dispatch.checks.map(({ command }) => command.join(' ')).join('\n'),
    },
  ];
}

/** What earlier attempts and people have to say. */
export function historySections({ execution, phrase }: AgentContext): Section[] {
  const { attempt, last_error, hint } = execution.dispatch;
  return [
    { title: phrase('title_last_error', { attempt }), text: last_error ?? '' },
    { title: phrase('title_hint'), text: hint ?? '' },
  ];
}

const MAX_INSTRUCTION_CHARACTERS = 2_000;

export function planSection({ execution, phrase }: AgentContext): Section {
  const lines = (execution.dispatch.plan ?? [])
    .filter(({ retired }) => !retired)
    .map(({ id, agent, instructions, depends_on, status }) =>
      JSON.stringify({
        id,
        agent,
        instructions: excerpt(instructions, MAX_INSTRUCTION_CHARACTERS),
        depends_on,
        status,
      }),
    );
  return { title: phrase('title_plan'), text: lines.join('\n') };
}
