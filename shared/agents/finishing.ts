/** What a definition's `checks.before_finishing` and `finishes_when` ask for. Muster runs the checks itself, and takes no agent's word. */
import { lint } from '../analysis/lint.js';
import { languageOf } from '../analysis/source.js';
import { idOfLoading } from '../checks/stand-ins.js';
import { hasCode } from '../errors.js';
import type { CheckRun } from '../ports/checks.js';
import type { AgentContext } from './context.js';
import { baselineOf, describeRuns, runProjectChecks } from './project-checks.js';
import { filesWhere, readTexts } from './texts.js';
import { listed } from './tools/commands.js';
import { recordResult } from './tools/record.js';
import { runAgentChecks } from './tools/run-agent-checks.js';
import { ToolError, type ToolResult } from './tools/tool.js';
import { markUntrusted } from './tools/untrusted.js';

/** A manifest that cannot be locked is the agent's to mend. */
function runChecks(context: AgentContext): ReturnType<typeof runProjectChecks> {
  return runProjectChecks(context).catch((error: unknown) => {
    throw hasCode(error, 'invalid_input') ? new ToolError(error.message) : error;
  });
}

async function checksPass(context: AgentContext): Promise<ToolResult> {
  if (context.copy.changes.length === 0) return { text: '' };
  const { runs, changes } = await runChecks(context);
  const report = describeRuns(context, runs);
  if (runs.some(({ result }) => !result.passed))
    throw new ToolError(context.phrase('checks_must_pass', { report: markUntrusted(report) }));
  return { text: report, changes };
}

/** A file that imports what does not exist yet does not load. Where no runner says so, the failure must name it. */
function failuresIn(path: string, { result, outcomes, isBroken }: CheckRun): string[] {
  if (isBroken || result.passed) return [];
  const own = Object.keys(outcomes).filter((id) => id.startsWith(`${path} > `));
  if (own.length > 0) return own.filter((id) => outcomes[id] === 'failed');
  return result.exit_code !== 0 && `${result.reason ?? ''}\n${result.output}`.includes(path)
    ? [idOfLoading(path)]
    : [];
}

async function itsTestsFail(context: AgentContext): Promise<ToolResult> {
  const { copy, phrase } = context;
  if (copy.changes.length === 0) throw new ToolError(phrase('no_tests_written'));

  const { runs } = await runChecks(context);
  if (runs.length === 0) throw new ToolError(phrase('tests_not_run'));
  // Tests that the user's own file already failed are not the agent's.
  const old = (await baselineOf(context)) ?? [];
  const failures = copy.changes
    .flatMap(({ path }) => runs.flatMap((run) => failuresIn(path, run)))
    .filter((id) => !old.some(({ outcomes }) => outcomes[id] === 'failed'));
  if (failures.length === 0)
    throw new ToolError(phrase('tests_did_not_fail', { report: markUntrusted(describeRuns(context, runs)) }));

  const unloaded = filesWhere(
    context,
    (path) => failures.includes(idOfLoading(path)) && languageOf(path) !== undefined,
  );
  const [problem] = (await lint(await readTexts(context, unloaded))).unparsed;
  if (problem) throw new ToolError(phrase('tests_unsound', { problem }));
  return { text: phrase('tests_seen_failing', { tests: listed([...new Set(failures)]) }) };
}

const CONDITIONS = { its_tests_fail: itsTestsFail, checks_pass: checksPass };

/** `text` is the evidence if all is met, and otherwise what the agent must mend. */
export async function judgeFinish(
  context: AgentContext,
  condition: AgentContext['agent']['finishes_when'] = context.agent.finishes_when,
): Promise<{ isMet: boolean; text: string }> {
  const { checks } = context.agent;
  const failures = await runAgentChecks(context, checks?.before_finishing ?? [], context.copy.changes);
  if (failures.length > 0) {
    const report = markUntrusted(failures.join('\n\n'));
    return { isMet: false, text: context.phrase('checks_must_pass', { report }) };
  }
  if (!condition) return { isMet: true, text: '' };
  const { text, failed } = await recordResult(context, condition, () => CONDITIONS[condition](context));
  return { isMet: !failed, text: (await context.execution.contents.getText(text)).replace(/^Error: /, '') };
}
