import { z } from 'zod';
import { goalSection, historySections, type Section } from '../../agents/brief.js';
import type { AgentContext } from '../../agents/context.js';
import { runAgent } from '../../agents/loop.js';
import { suppliedVersions } from '../../agents/project-checks.js';
import { describeFinding, findingSchema, reviewSchema } from '../../domain/evidence.js';
import { excerpt } from '../../domain/stored-text.js';
import { strictJsonSchema } from '../../models/strict-schema.js';
import { parseStructured } from '../../models/structured.js';
import { changedPaths, hashOfFiles, type Checkout } from '../../workspace/workspace.js';
import type { Job } from './job.js';

const MAX_SHOWN_CHARACTERS = 100_000;
/** Unchanged files are shown too while the whole project is this small. Then the reviewer needs no tools. */
const SMALL_PROJECT_BYTES = 20_000;
const MAX_DIFF_EDITS = 2_000;
const MAX_FINDINGS = 50;
const MAX_FINDING_CHARACTERS = 2_000;

export const REVIEW_FORMAT = strictJsonSchema(
  z.object({ findings: z.array(findingSchema), verdict: reviewSchema.shape.verdict }),
);

const looseFindingSchema = z.union([
  z.object({ path: z.string().nullish(), message: z.string().default('') }),
  z.string().transform((message) => ({ path: null, message })),
]);
const replySchema = z.object({
  verdict: reviewSchema.shape.verdict,
  findings: z.array(looseFindingSchema).nullish(),
});

async function describeChange(
  { copy, phrase }: AgentContext,
  before: Checkout['files'],
  path: string,
): Promise<Section> {
  const [old, current] = [before.get(path), copy.files.get(path)];
  if (!current) return { title: phrase('title_changed_file', { path }), text: phrase('file_deleted') };
  const text = await copy.readText(current);
  if (!old) return { title: phrase('title_new_file', { path }), text: text || phrase('file_empty') };
  const { createPatch } = await import('diff');
  const patch = createPatch(path, await copy.readText(old), text, '', '', {
    context: 20,
    maxEditLength: MAX_DIFF_EDITS,
  });
  return { title: phrase('title_changed_file', { path }), text: patch ?? text };
}

async function describeFiles(context: AgentContext, isSmall: boolean): Promise<Section[]> {
  const { copy, phrase } = context;
  const before = await suppliedVersions(context);
  const changed = changedPaths(before, copy.files);
  const sections: Section[] = [];
  for (const [path, file] of isSmall ? copy.files : []) {
    if (!changed.includes(path))
      sections.push({ title: phrase('title_unchanged_file', { path }), text: await copy.readText(file) });
  }

  const notShown: string[] = [];
  let room = MAX_SHOWN_CHARACTERS;
  for (const path of changed) {
    const section = await describeChange(context, before, path);
    const size = JSON.stringify(section).length;
    if (size > room) notShown.push(path);
    else {
      sections.push(section);
      room -= size;
    }
  }
  return [...sections, { title: phrase('title_not_shown'), text: notShown.join('\n') }];
}

export const review: Job = async (context) => {
  const { execution, agent, copy, model, phrase } = context;
  const isSmall =
    [...copy.files].reduce((sum, [path, { bytes }]) => sum + path.length + bytes, 0) <= SMALL_PROJECT_BYTES;
  const evidence = execution.dispatch.inputs.map(({ output }) => ({
    title: phrase('title_evidence'),
    text: output,
  }));

  const { verdict, findings: found } = await runAgent(context, {
    brief: async () => [
      goalSection(context),
      ...(await describeFiles(context, isSmall)),
      ...evidence,
      ...historySections(context),
    ],
    // An approval of files that the reviewer never saw would prove nothing.
    keepBrief: true,
    tools: isSmall ? [] : agent.tools,
    format: { name: 'review', schema: REVIEW_FORMAT },
    read: (text) => parseStructured(text, replySchema),
  });

  const findings = (found ?? []).slice(0, MAX_FINDINGS).map(({ path, message }) => ({
    path: path ? excerpt(path, MAX_FINDING_CHARACTERS) : null,
    message: excerpt(message, MAX_FINDING_CHARACTERS),
  }));
  return {
    output: [
      phrase(verdict === 'approve' ? 'review_approved' : 'review_rejected'),
      ...findings.map(describeFinding),
    ].join('\n'),
    review: {
      files_sha256: hashOfFiles(copy.files),
      reviewer: agent.name,
      model: model.name,
      verdict,
      findings,
    },
  };
};
