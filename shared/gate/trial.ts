/** Runs the checks on the work, and compares what they show with how they stood before it. */
import type { AgentContext } from '../agents/context.js';
import { baselineOf, runJournaled, type Run } from '../agents/project-checks.js';
import { planCheck } from '../checks/plan.js';
import { Project } from '../checks/project.js';
import { isProtected, isTestMaterial } from '../checks/protection.js';
import type { Check, CheckResult } from '../domain/checks.js';
import { MAX_LISTED_TESTS, type Finding, type TestChanges } from '../domain/evidence.js';
import { loadRevision, type ChangedFiles } from './change.js';
import { claimsNewBehaviour } from './claim.js';
import { oldCodeWithNewTests } from './old-code.js';
import { failedIn, fileOfTest, shortfallOf, testsThat, waivedAmong, type Standing } from './proof.js';
import { standingAfter } from './standing.js';

export interface Verdict {
  readonly results: CheckResult[];
  readonly findings: Finding[];
  readonly tests: TestChanges;
  /** The checks pass, and the work is a fix or a feature, but nothing shows that it does anything. */
  readonly isUnproven: boolean;
}

export class Trial {
  readonly #before: Project;
  readonly #after: Project;

  constructor(
    private readonly context: AgentContext,
    private readonly change: ChangedFiles,
  ) {
    this.#before = new Project(change.before);
    this.#after = new Project(change.after);
  }

  async run(checks: readonly Check[]): Promise<Verdict> {
    const { context, change } = this;
    const { dispatch } = context.execution;
    const baseline = await this.#baseline(checks);
    const runs: Run[] = [];
    const [turned, waived, findings]: [string[][], string[][], Finding[]] = [[], [], []];

    for (const [index, check] of checks.entries()) {
      const was = baseline?.[index];
      const mayFail = was ? waivedAmong(was, dispatch.waive) : [];
      const now = await runJournaled(context, check, change.after, { waived: mayFail });
      runs.push(now);
      waived.push(mayFail.filter((id) => now.outcomes[id] === 'failed'));
      if (!was || !now.passed) continue;
      turned.push(await this.#turnedGreen(check, was, now));
      const fewer = shortfallOf(was, now, change.paths);
      if (fewer) {
        const { path, ...counts } = fewer;
        findings.push({ path, message: context.phrase('fewer_tests', { name: check.name, ...counts }) });
      }
    }

    const isGreen = runs.length > 0 && runs.every(({ passed }) => passed);
    const isProven = baseline
      ? turned.flat().length > 0
      : !checks.every((check, index) => this.#isHollow(check, runs[index]));
    return {
      results: runs.map(({ outcomes, is_broken, ...result }) => result),
      findings,
      tests: { turned_green: listed(turned), waived: listed(waived), edited: listed([this.#editedTests()]) },
      isUnproven:
        isGreen &&
        ((!isProven && (await claimsNewBehaviour(context, change, 'task'))) ||
          (await this.#isUnprovenRevision(checks, runs, baseline))),
    };
  }

  /** Undefined if the work began with no files, so that there is nothing to compare with. */
  async #baseline(checks: readonly Check[]): Promise<readonly Standing[] | undefined> {
    const { context, change } = this;
    if (change.before.length === 0) return undefined;
    const known = await baselineOf(context);
    if (known) return known;
    // Checks that were found among the files are known only now.
    const standings: Standing[] = [];
    for (const check of checks) {
      const first = await runJournaled(context, check, change.before);
      standings.push(await standingAfter(first, context, check, change.before));
    }
    return standings;
  }

  async #turnedGreen(check: Check, was: Standing, now: Run): Promise<string[]> {
    const { paths } = this.change;
    if (now.runner === null) {
      if (this.#isHollow(check, now)) return [];
      const hasNewTests = [...paths].some((path) => isTestMaterial(this.#after, path));
      const failed =
        !was.passed || (hasNewTests && (await this.#runOnOldCode(this.change, check, was))?.passed === false);
      return failed ? [check.name] : [];
    }

    const passing = testsThat('passed', now.outcomes);
    const isNew = (id: string): boolean => paths.has(fileOfTest(id));
    const fromBaseline = failedIn(
      was,
      passing.filter((id) => !isNew(id)),
    );
    const without = passing.some(isNew) ? await this.#runOnOldCode(this.change, check, was) : undefined;
    return without ? [...fromBaseline, ...failedIn(without, passing.filter(isNew))] : fromBaseline;
  }

  /** The earlier task's tests prove only the earlier task's work, so a revision needs one that fails on that. */
  async #isUnprovenRevision(
    checks: readonly Check[],
    runs: readonly Run[],
    baseline: readonly Standing[] | undefined,
  ): Promise<boolean> {
    const revision = await loadRevision(this.context, this.change);
    if (!revision || !(await claimsNewBehaviour(this.context, revision, 'revision'))) return false;
    for (const [index, check] of checks.entries()) {
      const now = runs[index];
      if (!now || this.#isHollow(check, now)) continue;
      const without = await this.#runOnOldCode(revision, check, baseline?.[index]);
      if (!without) continue;
      if (
        now.runner === null
          ? !without.passed
          : failedIn(without, testsThat('passed', now.outcomes)).length > 0
      )
        return false;
    }
    return true;
  }

  /** A test that the agents wrote counts only if it fails here. Undefined if nothing could be run. */
  async #runOnOldCode(
    change: ChangedFiles,
    check: Check,
    was: Standing | undefined,
  ): Promise<Run | undefined> {
    const waived = was && testsThat('failed', was.outcomes);
    const run = await runJournaled(this.context, check, oldCodeWithNewTests(change), { waived });
    return run.is_broken ? undefined : run;
  }

  /** Whether it ran no tests, and only a script that an agent wrote, which may do anything. */
  #isHollow({ command }: Check, run: Run | undefined): boolean {
    const isWritten = ({ manifest, script }: { manifest: string; script: string }): boolean =>
      this.#before.script(manifest, script) === undefined;
    return (
      run?.runner === null &&
      planCheck(command, this.#after).every(({ kind, via }) => kind === 'echo' && via.some(isWritten))
    );
  }

  #editedTests(): string[] {
    const { checks, allow_edit } = this.context.execution.dispatch;
    const protection = { supplied: this.change.before, checks };
    return allow_edit.length === 0
      ? []
      : [...this.change.paths].filter((path) => isProtected(path, protection));
  }
}

function listed(groups: readonly string[][]): string[] {
  return [...new Set(groups.flat())].slice(0, MAX_LISTED_TESTS);
}
