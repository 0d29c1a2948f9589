/** One run of an outside program for an agent: paid for once, and its changes held to the agent's own rules. */
import type { AgentContext } from '../agents/context.js';
import { keepFiles } from '../agents/tools/commands.js';
import { recordResult } from '../agents/tools/record.js';
import type { RanOn } from '../domain/checks.js';
import type { StoredText } from '../domain/stored-text.js';
import { fitsWithin, NANO_PER_USD, spendOf } from '../domain/usage.js';
import { ProjectAccount } from '../execution/budget/project-account.js';
import type { RunnerChoice } from './choice.js';
import { awaitRun, describeFailure, endingOf, timeoutSecondsOf } from './errand.js';
import { modelOf, releaseHold, type Hold } from './hold.js';
import { filesForProgram } from './order-files.js';
import { programResultSchema, type ProgramOrder, type RunError, type ToolEvent } from './protocol.js';
import { limitOf, placeHold } from './reserve.js';
import { Runs } from './runs.js';

export interface Provenance {
  readonly model: string;
  readonly ran_on: RanOn & { readonly isolation: string };
}

/** A run's ending as the journal keeps it. Null if no runner began it. */
export type RunSummary =
  | { readonly text: StoredText; readonly tools: readonly ToolEvent[]; readonly provenance: Provenance }
  | { readonly text: string; readonly error: RunError['code']; readonly was_cut_short: boolean }
  | null;

export interface Commission extends Pick<ProgramOrder, 'prompt' | 'access'> {
  readonly choice: RunnerChoice;
}

async function orderOf(
  context: AgentContext,
  { choice, prompt, access }: Commission,
  { reservation }: Hold,
): Promise<ProgramOrder> {
  const { permissions } = context;
  return {
    v: 1,
    kind: 'program',
    prompt,
    access,
    commands: permissions.ofTool('run_command').effect === 'allow',
    model: choice.model ?? null,
    max_tokens: reservation.input_tokens,
    max_usd: reservation.cost_nano_usd / NANO_PER_USD,
    timeout_seconds: timeoutSecondsOf(context),
    files: await filesForProgram(context),
  };
}

async function conclude(context: AgentContext, commission: Commission, hold: Hold): Promise<RunSummary> {
  const { execution, storage } = context;
  const order = (): Promise<ProgramOrder> => orderOf(context, commission, hold);
  const run = await awaitRun(context, { id: hold.run_id, needs: hold.needs, holdsBudget: true, order });
  const ending = await endingOf(context, run, programResultSchema);
  let value: RunSummary = null;
  if (ending && 'error' in ending) {
    const { holder, error } = ending;
    const was_cut_short =
      error.code === 'over_budget' && !fitsWithin(limitOf(commission.choice), spendOf(hold.reservation));
    value = { text: describeFailure(holder, error), error: error.code, was_cut_short };
  } else if (ending) {
    const { holder, finish, result } = ending;
    const provenance = {
      model: modelOf(hold, run),
      ran_on: { ...holder.ran_on, isolation: finish.isolation },
    };
    value = { text: await execution.contents.putText(result.answer), tools: result.tools, provenance };
  }
  await releaseHold(storage.records, hold, { run, value }, (entry) => execution.record(entry));
  await new ProjectAccount(storage, execution).warnIfNearCap();
  await execution.reportProgress(modelOf(hold, run));
  return value;
}

/** Halts until the run has ended. A resumed execution finds the ending in its journal. */
export async function runOnce(
  context: AgentContext,
  commission: Commission,
): Promise<{ runId: string; summary: RunSummary }> {
  const { execution } = context;
  const hold = execution.replay('hold') ?? (await placeHold(context, commission.choice));
  const recorded = execution.replay('result');
  return {
    runId: hold.run_id,
    summary: recorded ? (recorded.value as RunSummary) : await conclude(context, commission, hold),
  };
}

/** Takes those of a run's changes that the agent could have made by hand. Resolves to why it left any, if it did. */
export async function takeChanges(context: AgentContext, runId: string): Promise<string | undefined> {
  const { execution, storage, copy } = context;
  const { text, failed } = await recordResult(context, 'runner', async () => {
    const run = await new Runs(storage.records, execution.task.project).get(runId);
    const ending = run && (await endingOf(context, run, programResultSchema));
    const sent = ending && 'result' in ending ? ending.result.changes : [];
    const produced = [...new Map(sent.map((change) => [change.path, change])).values()]
      .filter(({ path, base64 }) => base64 !== null || copy.files.has(path))
      .map(({ path, base64, executable }) => ({
        path,
        executable,
        bytes: base64 === null ? null : Buffer.from(base64, 'base64'),
      }));
    const { changes, remarks, denial } = await keepFiles(context, produced);
    return {
      text: remarks.join('\n'),
      changes,
      denial,
      ...(changes.length < produced.length && { failed: true }),
    };
  });
  return failed ? execution.contents.getText(text) : undefined;
}
