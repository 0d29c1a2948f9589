/**
 * Writing by drafts, for a model too small to drive tools. It replies with code, and Muster saves it, runs the
 * checks, and asks afresh if they fail. Shown its own failed draft, such a model only repeats it.
 */
import { blocksIn } from '../../code-blocks.js';
import { excerpt } from '../../domain/stored-text.js';
import { MusterError } from '../../errors.js';
import type { Message } from '../../ports/models.js';
import { loadFiles } from '../../workspace/files.js';
import { changedPaths } from '../../workspace/workspace.js';
import { Asker } from '../asker.js';
import { goalShown, openingMessages, type Section } from '../brief.js';
import type { AgentContext } from '../context.js';
import { judgeFinish } from '../finishing.js';
import { checksFor } from '../project-checks.js';
import { readTexts } from '../texts.js';
import { Toolbox } from '../tools/index.js';
import { exampleTests } from './examples.js';
import { leadFor, wholeReply, type Lead } from './lead.js';
import { mergePython } from './python-source.js';

const END_OF_BLOCK = '\n```\n';
const MAX_FAILURE_LINES = 2;
const MAX_FAILURE_CHARACTERS = 300;

/** Reading is slow for a small model, so it is told only what was expected and what came. */
function gistOf(report: string): string {
  const lines = report.split('\n');
  const telling = [/^[>E] {3}/, /Error\b|failed/]
    .map((pattern) => lines.filter((line) => pattern.test(line)))
    .find((found) => found.length > 0);
  const gist = (telling ?? lines).slice(0, MAX_FAILURE_LINES).map((line) => line.replace(/^[>E] +/, ''));
  return excerpt(gist.join('\n'), MAX_FAILURE_CHARACTERS);
}

class Drafter {
  readonly #start: AgentContext['copy']['files'];
  readonly #asker: Asker;
  #usesExamples = false;

  constructor(
    private readonly context: AgentContext,
    private readonly opening: readonly Message[],
    private readonly texts: ReadonlyMap<string, string>,
    private readonly lead: Lead | undefined,
  ) {
    this.#start = new Map(context.copy.files);
    this.#asker = new Asker(context, false);
  }

  get usesExamples(): boolean {
    return this.#usesExamples;
  }

  get written(): string[] {
    return changedPaths(this.#start, this.context.copy.files);
  }

  /** Resolves to why the last draft failed, or undefined once one has passed. */
  async draftUntilGreen(advice = ''): Promise<string | undefined> {
    const { model, phrase, execution } = this.context;
    let failure: string | undefined;
    for (let count = 1; count <= model.drafts; count++) {
      // Anything new before a lead would have the server read the lead again.
      const hint = failure && !this.lead ? phrase('draft_failed', { failure }) : '';
      failure = (await this.#save(await this.#ask([advice, hint]))) ?? (await this.#check());
      await execution.reportProgress(`draft ${count}`);
      if (failure === undefined) break;
    }
    return failure;
  }

  async #ask(notes: readonly string[]): Promise<string> {
    const { opening, lead } = this;
    const messages = opening.map((message) =>
      message.role === 'user'
        ? { ...message, content: [message.content, ...notes].filter(Boolean).join('\n\n') }
        : message,
    );
    if (lead) messages.push({ role: 'assistant', content: lead.text, tool_calls: [] });
    const { content } = (await this.#asker.ask({ messages, tools: [], stop: lead && [END_OF_BLOCK] }))
      .message;
    return lead ? wholeReply(lead, content) : content;
  }

  /** Replaces the last draft with this one. Resolves to why it could not. */
  async #save(reply: string): Promise<string | undefined> {
    const { copy, phrase } = this.context;
    const only = this.texts.size === 1 ? [...this.texts.keys()][0] : undefined;
    const files = new Map<string, string>();
    for (const [index, { code, ...block }] of blocksIn(reply, (path) => this.texts.has(path)).entries()) {
      const path = block.path ?? (index === 0 ? only : undefined);
      if (path === undefined) continue;
      const old = files.get(path) ?? this.texts.get(path);
      files.set(path, old !== undefined && path.endsWith('.py') ? mergePython(old, code) : code);
    }
    if (files.size === 0) return phrase('draft_empty');

    copy.apply(this.written.map((path) => ({ path, file: this.#start.get(path) ?? null })));
    const toolbox = await Toolbox.open(
      this.context,
      this.context.agent.tools.filter((name) => name === 'write_file'),
    );
    for (const [path, content] of [...files, ...(await this.#examplesFor(files))]) {
      const call = { id: path, name: 'write_file', arguments: JSON.stringify({ path, content }) };
      const [result] = await toolbox.answer([call]);
      if (this.context.history.at(-1)?.failed) return result?.content ?? '';
    }
    return this.written.length === 0 ? phrase('draft_empty') : undefined;
  }

  /** Only for a project that had no checks of its own. */
  async #examplesFor(files: ReadonlyMap<string, string>): Promise<(readonly [string, string])[]> {
    const { context } = this;
    const hasChecks = checksFor(context, await loadFiles(context.execution.contents, this.#start)).length > 0;
    const tests = [...files]
      .flatMap(([path, text]) => exampleTests(path, this.texts.get(path) ?? '', text) ?? [])
      .filter(({ path }) => !hasChecks && !this.#start.has(path));
    this.#usesExamples = tests.length > 0;
    return tests.map(({ path, content }) => [path, content]);
  }

  async #check(): Promise<string | undefined> {
    const { isMet, text } = await judgeFinish(this.context, 'checks_pass');
    return isMet ? undefined : gistOf(text);
  }
}

/** Only the built-in author. Drafts would pass by the prompt, runner, schemas and checks of a project's own. */
export function mayDraft({ agent, model }: AgentContext): boolean {
  return model.drafts > 0 && agent.name === 'code' && agent.version === undefined;
}

/** Resolves to the subtask's output. The last draft stays even if it fails, and the gate judges it. */
export async function writeByDrafts(context: AgentContext, brief: () => Promise<Section[]>): Promise<string> {
  const { execution, agent, copy, model, phrase } = context;
  const sources = await readTexts(context, [...copy.files]);
  const lead = leadFor(goalShown(execution.dispatch), sources);
  const covered = lead?.covers && phrase('title_file', { path: lead.covers });
  const opening = await openingMessages(
    { ...context, agent: { ...agent, prompt: phrase('draft_prompt') } },
    async () => (await brief()).filter(({ title }) => title !== covered),
  );
  const drafter = new Drafter(context, opening, new Map(sources.map(({ path, text }) => [path, text])), lead);

  let failure = await drafter.draftUntilGreen();
  if (failure !== undefined && drafter.usesExamples) {
    // The example may be what is wrong, which only a person can say.
    const question = `None of ${model.drafts} drafts passed the examples in the docstrings. Say how to go on. The last failed with: ${failure}`;
    const answer = await execution.askPerson({ reason: 'stalled', question });
    failure = await drafter.draftUntilGreen(phrase('person_answered', { answer }));
  }
  if (drafter.written.length === 0 && execution.dispatch.kind !== 'mend')
    throw new MusterError('agent_failed', `No draft could be saved: ${failure ?? ''}`, { retryable: true });
  const outcome = failure === undefined ? [] : [phrase('draft_failed', { failure })];
  return [phrase('draft_saved', { paths: drafter.written.join(', ') }), ...outcome].join('\n');
}
