import { z } from 'zod';
import { goalSection, historySections, noteSections, type Section } from '../../agents/brief.js';
import type { AgentContext } from '../../agents/context.js';
import { agentFingerprint } from '../../agents/fingerprint.js';
import { guidesFor, isGuide } from '../../agents/guides.js';
import { runAgent } from '../../agents/loop.js';
import { measureChange, projectKind } from '../../agents/measure.js';
import { readNotes } from '../../agents/notes.js';
import { suppliedVersions } from '../../agents/project-checks.js';
import { cutMiddle } from '../../agents/shrink.js';
import { showFile } from '../../agents/texts.js';
import { describeScans } from '../../analysis/scan.js';
import { describeFinding, findingSchema, reviewSchema } from '../../domain/evidence.js';
import { excerpt } from '../../domain/stored-text.js';
import { adviceFor, adviceSection, type Advice } from '../../learning/advice.js';
import { strictJsonSchema } from '../../models/strict-schema.js';
import { parseStructured } from '../../models/structured.js';
import { provenanceOf } from '../../runners/agent.js';
import { changedPaths, hashOfFiles, type Checkout } from '../../workspace/workspace.js';
import type { Job } from './job.js';

const MAX_SHOWN_CHARACTERS = 200_000;
const MIN_SHOWN_CHARACTERS = 200;
/** Unchanged files are shown too while the whole project is this small. Then the reviewer needs no tools. */
const SMALL_PROJECT_BYTES = 20_000;
const MAX_DIFF_EDITS = 2_000;
const MAX_FINDINGS = 50;
const MAX_FINDING_CHARACTERS = 2_000;

export const REVIEW_FORMAT = strictJsonSchema(
  z.object({ findings: z.array(findingSchema), verdict: reviewSchema.shape.verdict }),
);

/** A small model that is asked for findings invents some, and then rejects sound work for them. */
const VERDICT_FORMAT = strictJsonSchema(z.object({ verdict: reviewSchema.shape.verdict }));

const looseFindingSchema = z.union([
  z.object({ path: z.string().nullish(), message: z.string().default('') }),
  z.string().transform((message) => ({ path: null, message })),
]);
const replySchema = z.object({
  verdict: reviewSchema.shape.verdict,
  findings: z.array(looseFindingSchema).nullish(),
});

async function describeChange(
  context: AgentContext,
  before: Checkout['files'],
  path: string,
): Promise<{ title: string; text: string }> {
  const { copy, phrase } = context;
  const [old, current] = [before.get(path), copy.files.get(path)];
  if (!current) return { title: phrase('title_changed_file', { path }), text: phrase('file_deleted') };
  const text = await showFile(context, current);
  if (!old) return { title: phrase('title_new_file', { path }), text: text || phrase('file_empty') };
  const { createPatch } = await import('diff');
  const patch = createPatch(path, await showFile(context, old), text, '', '', {
    context: 20,
    maxEditLength: MAX_DIFF_EDITS,
  });
  return { title: phrase('title_changed_file', { path }), text: patch ?? text };
}

async function describeFiles(
  context: AgentContext,
  isSmall: boolean,
): Promise<{ sections: Section[]; abridged: string[] }> {
  const { copy, phrase } = context;
  const before = await suppliedVersions(context);
  const changed = changedPaths(before, copy.files);
  const sections: Section[] = [];
  for (const [path, file] of isSmall ? copy.files : []) {
    if (!changed.includes(path) && !isGuide(path))
      sections.push({ title: phrase('title_unchanged_file', { path }), text: await showFile(context, file) });
  }

  const abridged: string[] = [];
  let room = MAX_SHOWN_CHARACTERS;
  for (const [index, path] of changed.entries()) {
    const { title, text } = await describeChange(context, before, path);
    // One long file must leave some room for those after it.
    const share = Math.max(MIN_SHOWN_CHARACTERS, index === changed.length - 1 ? room : Math.floor(room / 2));
    const shown = cutMiddle(text, share);
    if (shown !== text) abridged.push(path);
    sections.push({ title, text: shown });
    room -= shown.length;
  }
  return {
    sections: [...sections, { title: phrase('title_not_shown'), text: abridged.join('\n') }],
    abridged,
  };
}

export const review: Job = async (context) => {
  const { execution, agent, copy, model, phrase } = context;
  const isSmall = copy.size <= SMALL_PROJECT_BYTES;
  const { sections, abridged } = await describeFiles(context, isSmall);
  const evidence = execution.dispatch.inputs.map(({ output }) => ({
    title: phrase('title_evidence'),
    text: output,
  }));

  const texts = await Promise.all(evidence.map(({ text }) => execution.contents.getText(text)));
  const wasChecked = !texts.some((text) => text.startsWith(phrase('nothing_to_check')));

  const changed = changedPaths(await suppliedVersions(context), copy.files);
  const scans = await measureChange(context, changed);

  const judge = (advice: readonly Advice[]): Promise<z.infer<typeof replySchema>> =>
    runAgent(context, {
      brief: async () => [
        ...(await guidesFor(context, changed)),
        goalSection(context),
        { title: phrase('title_project_kind'), text: await projectKind(context) },
        ...noteSections(context, await readNotes(context)),
        ...sections,
        ...evidence,
        { title: phrase('title_scans'), text: describeScans(scans) },
        ...historySections(context),
        { title: phrase('title_now'), text: model.drafts > 0 && wasChecked ? phrase('draft_review') : '' },
        adviceSection(context, advice),
      ],
      // An approval of files that the reviewer never saw would prove nothing.
      keepBrief: true,
      tools: isSmall && abridged.length === 0 ? [] : agent.tools,
      format: { name: 'review', schema: model.drafts > 0 ? VERDICT_FORMAT : REVIEW_FORMAT },
      read: (text) => parseStructured(text, replySchema),
    });

  // Lessons get a second look, and only at files that passed the first, so that none can win an approval.
  const first = await judge([]);
  const advice = first.verdict === 'approve' ? await adviceFor(context) : [];
  const { verdict, findings: found } = advice.length > 0 ? await judge(advice) : first;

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
      reviewer_version: agent.version,
      reviewer_sha256: await agentFingerprint(agent, context.agents),
      ...(model.drafts > 0 && { verdict_only: true }),
      model: model.name,
      ...provenanceOf(context),
      abridged,
      scans,
      verdict,
      findings,
    },
  };
};
