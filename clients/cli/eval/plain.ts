/** The baseline: one call to the model that writes the team's code, with no tools and no second try. */
import { setTimeout as sleep } from 'node:timers/promises';
import { blocksIn } from '../../../shared/code-blocks.js';
import { MusterError } from '../../../shared/errors.js';
import type { createModels } from '../../../shared/models/index.js';
import { asAnswerFiles, type Answer, type Solver } from './attempt.js';
import type { Assignment, Files } from './problem.js';

type Models = ReturnType<typeof createModels>;

/** As much as the `code` agent may write in a reply. */
const MAX_OUTPUT_TOKENS = 8_192;
const RETRY_DELAYS_MS = [500, 2_000, 8_000];

function promptOf({ goal, files, checks, stub }: Assignment): string {
  const shown = Object.entries(files).map(([path, text]) => {
    const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
    return `${path}\n${fence}\n${text.replace(/\n?$/, '\n')}${fence}`;
  });
  const form = stub
    ? `Reply with the whole of ${stub} in one fenced code block.`
    : 'Reply with each file that you add or change: its path alone on a line, then its whole content in a fenced code block.';
  return [goal, ...shown, ...checks.map(({ command }) => `This must pass: ${command.join(' ')}`), form].join(
    '\n\n',
  );
}

/** The files in a reply. It reads generously, since a baseline that lost on form would flatter the team. */
export function filesInReply(reply: string, { files, stub }: Pick<Assignment, 'files' | 'stub'>): Files {
  const blocks = blocksIn(reply, (path) => Object.hasOwn(files, path));
  if (stub) {
    const start = files[stub] ?? '';
    const name = [...start.matchAll(/^def (\w+)/gm)].at(-1)?.[1] ?? '';
    const code = (blocks.find((block) => block.code.includes(`def ${name}(`)) ?? blocks[0])?.code ?? reply;
    // After the stub, a bare body works as well as a whole function that omits the imports.
    return code.trim() === ''
      ? {}
      : { [stub]: code.includes('from __future__') ? code : `${start}\n${code}\n` };
  }
  return Object.fromEntries(blocks.flatMap(({ path, code }) => (path === undefined ? [] : [[path, code]])));
}

function isTooLong(error: unknown): boolean {
  return error instanceof MusterError && 'fault' in error && error.fault === 'context_overflow';
}

export function plainSolver(models: Models, timeoutSeconds: number): Solver {
  const model = models.resolve({ role: 'code' });

  async function call(
    assignment: Assignment,
    signal: AbortSignal,
    failures = 0,
  ): ReturnType<Models['complete']> {
    const attribution = {
      task: 'eval',
      subtask: assignment.id,
      agent: 'plain',
      execution: String(failures + 1),
    };
    const messages = [{ role: 'user', content: promptOf(assignment) } as const];
    try {
      return await models.complete(
        { model, messages, tools: [], maxOutputTokens: MAX_OUTPUT_TOKENS, attribution },
        signal,
      );
    } catch (error) {
      const delayMs = RETRY_DELAYS_MS[failures];
      if (!(error instanceof MusterError) || !error.retryable || isTooLong(error) || delayMs === undefined)
        throw error;
      await sleep(delayMs, undefined, { signal });
      return call(assignment, signal, failures + 1);
    }
  }

  return async (assignment, signal): Promise<Answer> => {
    const deadline = AbortSignal.timeout(timeoutSeconds * 1_000);
    const reply = await call(assignment, AbortSignal.any([signal, deadline])).catch((error: unknown) => {
      if (!deadline.aborted && !isTooLong(error)) throw error;
    });
    const written = reply?.finish === 'refusal' ? {} : filesInReply(reply?.message.content ?? '', assignment);
    const hasFiles = Object.keys(written).length > 0;
    return {
      files: hasFiles ? asAnswerFiles({ ...assignment.files, ...written }) : undefined,
      detail: hasFiles
        ? ''
        : reply
          ? 'The reply has no file.'
          : 'The problem outran the time limit, or the context.',
      input_tokens: reply?.tokens.input_tokens ?? 0,
      output_tokens: reply?.tokens.output_tokens ?? 0,
      task_id: null,
    };
  };
}
