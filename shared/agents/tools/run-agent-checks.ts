import type { Check } from '../../domain/checks.js';
import { loadFiles } from '../../workspace/files.js';
import type { Change } from '../../workspace/workspace.js';
import type { AgentCheck } from '../agent-checks.js';
import type { AgentContext } from '../context.js';
import { pathMatcher } from '../permissions.js';
import { describeCheck, runInSandbox } from '../project-checks.js';
import { recordResult } from './record.js';
import { ToolError } from './tool.js';

/** An argument that stands for the files that were written. */
const PATHS = '{paths}';

/** Undefined if it is about files, and none of them was written. */
function checkOn(
  written: readonly string[],
  { name, command, timeout_seconds, runs_on, paths: patterns }: AgentCheck,
): Check | undefined {
  const paths = patterns ? written.filter(pathMatcher(patterns)) : written;
  if (paths.length === 0 && (patterns || command.includes(PATHS))) return undefined;
  // The prefix keeps a file's name from being read as an option.
  const words = command.flatMap((word) => (word === PATHS ? paths.map((path) => `./${path}`) : word));
  return { name, command: words, timeout_seconds, runs_on };
}

/** Runs a definition's checks, each as a step, and resolves to the reports of those that failed. */
export async function runAgentChecks(
  context: AgentContext,
  checks: readonly AgentCheck[],
  changes: readonly Change[],
): Promise<string[]> {
  const { execution, copy } = context;
  const written = changes.map(({ path }) => path).filter((path) => copy.files.has(path));
  const failures: string[] = [];
  for (const check of checks.flatMap((one) => checkOn(written, one) ?? [])) {
    const { text, failed } = await recordResult(context, 'agent_check', async () => {
      const { result } = await runInSandbox(context, check, await loadFiles(execution.contents, copy.files));
      const report = context.phrase('agent_check', {
        name: check.name,
        report: describeCheck(context, result),
      });
      if (!result.passed) throw new ToolError(report);
      return { text: report };
    });
    if (failed) failures.push(await execution.contents.getText(text));
  }
  return failures;
}
