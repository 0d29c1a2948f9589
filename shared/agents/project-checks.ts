/** What the code agent's tools and the validator must agree on. */
import { discoverChecks } from '../checks/discovery.js';
import type { Check, CheckResult } from '../domain/checks.js';
import type { FileContent } from '../ports/checks.js';
import { checkOut, loadFiles, type Checkout } from '../workspace/workspace.js';
import type { AgentContext } from './context.js';

export async function suppliedVersions({
  execution: { contents, dispatch },
}: AgentContext): Promise<Checkout['files']> {
  return (await checkOut(contents, dispatch.supplied === null ? [] : [dispatch.supplied])).files;
}

export async function suppliedFiles(context: AgentContext): Promise<FileContent[]> {
  return loadFiles(context.execution.contents, await suppliedVersions(context));
}

/** The user's checks, or else those that the files themselves declare. */
export function checksFor(
  { execution: { dispatch } }: AgentContext,
  files: readonly FileContent[],
): readonly Check[] {
  return dispatch.checks.length > 0 ? dispatch.checks : discoverChecks(files);
}

export function describeCheck(
  { phrase }: AgentContext,
  { command, passed, reason, output, tests }: CheckResult,
): string {
  const values = { command: command.join(' '), reason: reason ?? '', output, count: tests?.passed ?? 0 };
  return phrase(!passed ? 'check_failed' : tests ? 'tests_passed' : 'check_passed', values);
}
