/** Where a user's check calls a script that they did not supply, an agent writes it, and so writes the check. */
import { posix } from 'node:path';
import type { Check } from '../domain/checks.js';
import { planCheck, runnerOf, type Step } from './plan.js';
import type { FileProblem, Project } from './project.js';
import { reachedSteps } from './reach.js';
import { requiredTests, scriptRunBy, testFilesAmong } from './required-tests.js';
import { selectAllTests } from './test-files.js';

type ScriptCall = Step['via'][number];

/** Nobody who asks for these expects tests to run. */
const OTHER_JOB = /^(pre|post)?(build|compile|bundle|lint|format|fmt|type-?check|types|docs)\b/;
/** Sought in a script's text, since it can also come by NODE_OPTIONS or through a shell. */
const FILTER = /--test[-_](name[-_]pattern|skip[-_]pattern|only|shard)/;

function testsRunBy(step: Step, tests: readonly string[]): readonly string[] {
  if (step.kind === 'framework') return step.args.every((arg) => /^(--)?run$/.test(arg)) ? tests : [];
  if (step.kind !== 'node') return [];
  const { isTest, operands } = step.command;
  return isTest ? selectAllTests(tests, step.cwd, operands) : scriptRunBy(step);
}

/** Scripts of the agents' that stand for the user's check, and leave supplied tests out. */
export function findWeakScripts(
  checks: readonly Check[],
  supplied: Project,
  current: Project,
): FileProblem[] {
  const isWrittenByAgent = ({ manifest, script }: ScriptCall): boolean =>
    supplied.script(manifest, script) === undefined;
  const firstWrittenCall = ({ via }: Step): ScriptCall | undefined => via.find(isWrittenByAgent);
  const reached = checks.flatMap(({ command }) => reachedSteps(command, current, supplied));
  const userRunsTests = reached.some(
    (step) => step.kind !== 'program' && !firstWrittenCall(step) && runnerOf(step, current),
  );
  const calls = new Map(
    reached.flatMap((step) => firstWrittenCall(step) ?? []).map((call) => [JSON.stringify(call), call]),
  );
  const owing = [...calls.values()].filter(
    ({ script }) => script === 'test' || (!userRunsTests && !OTHER_JOB.test(script)),
  );
  const blamed = owing.find(({ script }) => !/^(pre|post)/.test(script)) ?? owing[0];
  if (!blamed) return [];

  const tests = testFilesAmong(supplied.ownPaths, current);
  const covered = new Set([
    // The sandbox wants to see these in a report, which is better than any reading of the script.
    ...checks.flatMap(({ command }) => requiredTests(planCheck(command, current), current, supplied.paths)),
    ...owing
      .flatMap(({ manifest, script }) =>
        planCheck(['npm', 'run', script], current, { cwd: posix.dirname(manifest), env: {}, via: [] }),
      )
      .flatMap((step) => testsRunBy(step, tests)),
  ]);
  const isFiltered = reached
    .flatMap(({ via }) => via)
    .filter(isWrittenByAgent)
    .some(({ manifest, script }) => FILTER.test(current.script(manifest, script) ?? ''));
  const missed = tests.find((path) => isFiltered || !covered.has(path));
  if (missed === undefined) return [];
  const message = `The user's check calls its "${blamed.script}" script, which must run every supplied test and does not run all of ${missed}. Use a plain command with no filter, such as "node --test".`;
  return [{ path: blamed.manifest, message }];
}
