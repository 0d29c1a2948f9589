import { renderBrief, type StoredPrompt } from '../../agents/brief.js';
import { readCompaction, type Compaction } from '../../agents/compaction.js';
import type { Intent } from '../../agents/tools/outside-effects.js';
import type { ToolRecord } from '../../agents/tools/tool.js';
import { describeCacheStep, type CacheStep } from '../../cache/describe.js';
import type { Contents } from '../../core/contents.js';
import type { JournalEntry } from '../../core/journal.js';
import { publicUsage } from '../../core/public-events.js';
import type { CheckResult } from '../../domain/checks.js';
import type { Mail } from '../../domain/mail.js';
import type { AgentResponse } from '../../domain/requests.js';
import { NO_USAGE } from '../../domain/usage.js';
import { restoreResult } from '../../execution/stored-reply.js';
import type { Advice } from '../../learning/advice.js';
import type { ListedTool } from '../../mcp/listing.js';
import type { RunSummary } from '../../runners/program.js';
import type { ExecutionView } from '../schemas/execution.js';

type Step = ExecutionView['steps'][number];
type Entry<Type> = Extract<JournalEntry, { type: Type }>;

/** An execution's journal as a person reads it. */
export function transcriptOf(
  entries: readonly JournalEntry[],
  contents: Contents,
  skip = 0,
): Promise<Step[]> {
  const readers = entries.flatMap((entry, index): (() => Promise<Step>)[] => {
    const next = entries[index + 1];
    if (entry.type === 'call')
      return [() => callStep(entry, next?.type === 'result' ? next : undefined, contents)];
    if (entry.type === 'hold')
      return [
        () =>
          runStep(
            entry,
            entries.slice(index).find((later) => later.type === 'result'),
            contents,
          ),
      ];
    return entry.type === 'step' ? [() => otherStep(entry, contents)] : [];
  });
  return Promise.all(readers.slice(skip).map((read) => read()));
}

async function callStep(
  { model, max_output_tokens, cut_bytes }: Entry<'call'>,
  result: Entry<'result'> | undefined,
  contents: Contents,
): Promise<Step> {
  const usage = publicUsage(result?.usage ?? NO_USAGE);
  const call = {
    type: 'model_call' as const,
    model,
    max_output_tokens,
    cut_bytes,
    usage,
    duration_ms: result?.duration_ms ?? 0,
    tool_calls: [],
    ...(result?.reused && { cached: true as const }),
  };
  if (!result?.value) return { ...call, finish: result ? 'lost' : 'in_flight', text: '' };
  const reply = await restoreResult(contents, result.value, max_output_tokens);
  if ('fault' in reply) return { ...call, finish: 'error', text: reply.error };
  return {
    ...call,
    finish: reply.finish,
    text: reply.message.content,
    tool_calls: [...reply.message.tool_calls],
  };
}

/** A run of an outside program reads as one long call, whose tool calls have been made already. */
async function runStep(
  hold: Entry<'hold'>,
  result: Entry<'result'> | undefined,
  contents: Contents,
): Promise<Step> {
  const summary = (result?.value ?? null) as RunSummary;
  const tools = summary && 'tools' in summary ? summary.tools : undefined;
  return {
    type: 'model_call',
    model: result?.model ?? hold.model,
    max_output_tokens: hold.reservation.input_tokens,
    cut_bytes: 0,
    usage: publicUsage(result?.usage ?? NO_USAGE),
    duration_ms: result?.duration_ms ?? 0,
    finish: tools ? 'complete' : summary ? 'error' : result ? 'lost' : 'in_flight',
    text: await contents.getText(summary?.text ?? ''),
    tool_calls: (tools ?? []).map(({ name, detail }, index) => ({
      id: String(index),
      name,
      arguments: detail,
    })),
  };
}

async function otherStep({ name, value, duration_ms }: Entry<'step'>, contents: Contents): Promise<Step> {
  switch (name) {
    case 'advice': {
      const advice = value as Advice[];
      const lines = advice.map(({ id, text }) => `${id}: ${text}`);
      return { type: name, text: lines.join('\n'), lessons: advice.map(({ id }) => id) };
    }
    case 'prompt': {
      const { system, sections } = value as StoredPrompt;
      return {
        type: 'prompt',
        system: await contents.getText(system),
        text: await renderBrief(sections, contents),
      };
    }
    case 'tool': {
      const { text, guide_text, changes = [] } = value as ToolRecord;
      const texts = (guide_text ? [text, guide_text] : [text]).map((one) => contents.getText(one));
      return {
        type: 'tool_result',
        text: (await Promise.all(texts)).join('\n\n'),
        files: changes.map(({ path }) => path),
        duration_ms,
      };
    }
    case 'check':
      return { type: 'check', text: (value as CheckResult).output, files: [], duration_ms };
    case 'tools': {
      const lines = (value as ListedTool[]).map((tool) => `${tool.name}: ${tool.description}`);
      return { type: name, text: lines.join('\n'), files: [], duration_ms };
    }
    case 'cache':
      return { type: name, text: describeCacheStep(value as CacheStep), files: [], duration_ms };
    case 'intent':
      return { type: name, text: (value as Intent).tool, files: [], duration_ms };
    case 'wait': {
      const lines = (value as AgentResponse[]).map(async ({ status, from, text }) =>
        `${status}${from ? `, from ${from}` : ''}. ${await contents.getText(text)}`.trim(),
      );
      return { type: 'wait', text: (await Promise.all(lines)).join('\n\n'), files: [], duration_ms };
    }
    case 'mail': {
      // Quoted, so that no line of a body can pass for a person's message.
      const lines = (value as Mail[]).map(
        ({ from, body }) => `From ${from ?? 'a person'}: ${JSON.stringify(body)}`,
      );
      return { type: 'mail', text: lines.join('\n\n'), files: [], duration_ms };
    }
    case 'compaction': {
      const [compaction] = value as [Compaction];
      const { told, log } = await readCompaction(compaction, contents);
      return { type: name, text: `${told}\n\n${log}`, files: [], duration_ms };
    }
    case 'answer':
    case 'permission':
      return { type: name, text: value as string, files: [], duration_ms };
  }
}
