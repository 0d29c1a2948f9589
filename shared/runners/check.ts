/** Has a check run on a runner's machine. It calls no model, so it holds no budget. */
import type { AgentContext } from '../agents/context.js';
import type { CheckResult } from '../domain/checks.js';
import { excerpt } from '../domain/stored-text.js';
import { MusterError } from '../errors.js';
import { sha256 } from '../hash.js';
import type { CheckRequest, CheckRun } from '../ports/checks.js';
import { awaitRun, describeFailure, endingOf, MAX_SETBACKS, requireRunner } from './errand.js';
import { filesForCheck } from './order-files.js';
import { checkReportSchema, RUNNER_LIMITS, type CheckOrder, type CheckReport } from './protocol.js';
import { runIdOf, Runs, type Holder } from './runs.js';

const MAX_OUTPUT_CHARACTERS = 16_000;

/** The runner is believed about what happened, but not about which check it was, nor in a pass that its own report denies. */
function evidenceOf(
  { check, waived = [] }: CheckRequest,
  { result, outcomes }: CheckReport,
  { ran_on }: Holder,
): CheckResult {
  const excused = new Set(waived);
  const hasFailure = Object.entries(outcomes).some(
    ([id, outcome]) => outcome === 'failed' && !excused.has(id),
  );
  const passed = result.passed && result.exit_code === 0 && !hasFailure;
  const short = (text: string): string => excerpt(text, RUNNER_LIMITS.lineCharacters);
  return {
    ...result,
    name: check.name,
    command: check.command,
    passed,
    reason: passed
      ? null
      : excerpt(result.reason ?? "The runner's report does not show a pass.", RUNNER_LIMITS.errorCharacters),
    output: excerpt(result.output, MAX_OUTPUT_CHARACTERS),
    runner: result.runner && short(result.runner),
    isolation: short(result.isolation),
    ran_on: { ...ran_on, program: null },
  };
}

/** Called inside a step, which it halts until the result is in. The same order in the same step finds the same run. */
export async function checkOnRunner(
  context: AgentContext,
  label: string,
  request: CheckRequest,
): Promise<CheckRun> {
  const { execution, storage } = context;
  const { task, check, supplied, waived, environment } = request;
  const files = await filesForCheck(context, request.files);
  const order: CheckOrder = { v: 1, kind: 'check', files, check, supplied, waived, environment };
  const hash = sha256(JSON.stringify(order));
  const needs = { label };

  for (let offers = 0; offers < MAX_SETBACKS; offers++) {
    const id = runIdOf(task.task_id, execution.dispatch.execution_id, execution.position, hash, offers);
    if (!(await new Runs(storage.records, task.project).get(id))) await requireRunner(context, needs);
    const run = await awaitRun(context, { id, needs, holdsBudget: false, order: () => order });
    const ending = await endingOf(context, run, checkReportSchema);
    if (!ending || ('error' in ending && ending.error.code === 'interrupted')) continue;
    if ('error' in ending)
      throw new MusterError('agent_failed', describeFailure(ending.holder, ending.error), {
        retryable: true,
      });
    const { outcomes, is_broken } = ending.result;
    return {
      result: evidenceOf(request, ending.result, ending.holder),
      outcomes,
      isBroken: is_broken,
      produced: [],
    };
  }
  throw new MusterError(
    'agent_failed',
    `The check "${check.name}" was offered ${MAX_SETBACKS} times, and no runner saw it through.`,
    { retryable: true },
  );
}
