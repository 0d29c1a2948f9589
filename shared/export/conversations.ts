/** What a model was sent and what it answered, put together again from an execution's journal. */
import { renderBrief, type StoredPrompt } from '../agents/brief.js';
import type { Phrasebook } from '../agents/catalog.js';
import type { Compaction } from '../agents/compaction.js';
import { describeMail } from '../agents/team/briefing.js';
import { TOOLS } from '../agents/tools/registry.js';
import type { Contents } from '../core/contents.js';
import type { JournalEntry } from '../core/journal.js';
import type { Mail } from '../domain/mail.js';
import { restoreResult } from '../execution/stored-reply.js';
import { readTold, type Turn } from '../execution/turn.js';
import type { ListedTool } from '../mcp/listing.js';
import type { AssistantMessage } from '../ports/models.js';
import type { ChatMessage, ChatTool, Conversation } from './example.js';

interface Sources {
  readonly contents: Contents;
  readonly phrase: Phrasebook;
}

function chatMessageOf({ content, tool_calls }: AssistantMessage): ChatMessage {
  const calls = tool_calls.map(({ id, ...call }) => ({ id, type: 'function' as const, function: call }));
  return { role: 'assistant', content, ...(calls.length > 0 && { tool_calls: calls }) };
}

/** One conversation, as far as its journal has been read. */
class Draft {
  readonly offered = new Set<string>();
  /** False once a call was sent something that the journal does not hold, as drafts are. */
  isExact = true;
  /** False while every reply has come from the cache, and so is another example's. */
  isNew = false;
  /** How many of its messages the model is no longer sent. The example keeps them. */
  compacted = 0;

  constructor(readonly messages: ChatMessage[]) {}

  async add({ told = [], length }: Turn, reply: AssistantMessage, contents: Contents): Promise<void> {
    const ids = (this.messages.at(-1)?.tool_calls ?? []).map(({ id }) => id);
    for (const one of told) {
      const content = await readTold(one, contents);
      this.messages.push({
        role: one.role,
        content,
        ...(one.role === 'tool' && { tool_call_id: ids.shift() }),
      });
    }
    this.isExact &&= this.messages.length === length + this.compacted;
    this.messages.push(chatMessageOf(reply));
  }
}

async function openingOf(
  { system, sections }: StoredPrompt,
  later: readonly JournalEntry[],
  { contents, phrase }: Sources,
): Promise<ChatMessage[]> {
  // Mail that was there before the first call joins the brief.
  const next = later.find(
    (entry) => entry.type === 'call' || (entry.type === 'step' && entry.name === 'mail'),
  );
  const mail = next?.type === 'step' ? [describeMail({ phrase }, next.value as Mail[])] : [];
  return [
    { role: 'system', content: await contents.getText(system) },
    { role: 'user', content: [await renderBrief(sections, contents), ...mail].join('\n\n') },
  ];
}

function toolsNamed(
  names: Iterable<string>,
  entries: readonly JournalEntry[],
  phrase: Phrasebook,
): ChatTool[] {
  const listed = entries.flatMap((entry) =>
    entry.type === 'step' && entry.name === 'tools' ? (entry.value as ListedTool[]) : [],
  );
  return [...names].flatMap((name) => {
    const spec = TOOLS.get(name)?.spec ?? listed.find((tool) => tool.name === name);
    if (!spec) return [];
    const description = spec.description ?? phrase(`tool_${name}`);
    return { type: 'function', function: { name, description, parameters: spec.parameters } };
  });
}

/** Each ends with a reply. A null stands for one that cannot be given exactly. */
export async function conversationsIn(
  entries: readonly JournalEntry[],
  sources: Sources,
): Promise<(Conversation | null)[]> {
  const { contents, phrase } = sources;
  const drafts: Draft[] = [];
  let offered: readonly string[] = [];
  for (const [index, entry] of entries.entries()) {
    if (entry.type === 'step' && entry.name === 'prompt')
      drafts.push(new Draft(await openingOf(entry.value as StoredPrompt, entries.slice(index), sources)));
    const draft = drafts.at(-1);
    if (draft && entry.type === 'step' && entry.name === 'compaction')
      draft.compacted = (entry.value as [Compaction])[0].messages;
    if (entry.type !== 'call' || !entry.turn) continue;

    offered = entry.turn.tools ?? offered;
    const result = entries[index + 1];
    if (!draft || result?.type !== 'result' || !result.value) continue;
    const reply = await restoreResult(contents, result.value, entry.max_output_tokens);
    // The conversation went on without a fault, a fragment, a refusal or an empty reply, and so does the example.
    if ('fault' in reply || reply.finish !== 'complete') continue;
    if (reply.message.content === '' && reply.message.tool_calls.length === 0) continue;
    await draft.add(entry.turn, reply.message, contents);
    draft.isNew ||= !result.reused;
    for (const name of offered) draft.offered.add(name);
  }
  return drafts
    .filter(({ isNew }) => isNew)
    .map(({ messages, offered: names, isExact }) =>
      isExact ? { messages, ...(names.size > 0 && { tools: toolsNamed(names, entries, phrase) }) } : null,
    );
}
