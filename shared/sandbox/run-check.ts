import { lacksLibrary, lacksProgram } from '../checks/broken.js';
import { withSourceNames } from '../checks/compiled-names.js';
import { explainFailure, missingPackage } from '../checks/diagnosis.js';
import { countOutcomes, loadFailuresOf, outcomesOf, testsOf, type Report } from '../checks/evidence.js';
import { readableOutput } from '../checks/output.js';
import { planCheck, runnerOf, type Step } from '../checks/plan.js';
import { Project } from '../checks/project.js';
import { requiredTests } from '../checks/required-tests.js';
import { compileTypeScript, entryPointsOf, type Compilation } from '../checks/typescript.js';
import { reasonToFail } from '../checks/verdict.js';
import { declaresPackage } from '../checks/workspaces.js';
import { MusterError } from '../errors.js';
import type { CheckRun, FileContent } from '../ports/checks.js';
import { NOT_THE_WORK, producedBy, watchFiles } from './changes.js';
import { faultOfContainer } from './container.js';
import type { CheckFolder } from './folder.js';
import { describeDisturbance, Inputs } from './inputs.js';
import type { Isolation } from './isolation.js';
import type { CheckJob, Host } from './job.js';
import { limitsOf } from './limits.js';
import { beyondPermissionModel } from './permission.js';
import { isWritten, withSession } from './session.js';
import { runStep, type CheckSession } from './steps.js';
import { Supervisor } from './supervisor.js';
import { TreeWriter } from './tree.js';

interface Ending {
  readonly exitCode: number | null;
  readonly reports: readonly Report[];
  /** The step that failed, if one did. */
  readonly step?: Step;
}

/** Why a step may not run here. Throws if the check's own command is at fault, since no author can mend that. */
function refusalOf(step: Step, project: Project, { level }: Isolation): string {
  const isDeclared = (name: string): boolean =>
    declaresPackage(project, step.cwd, name) ||
    project.findUp(step.cwd, `node_modules/${name}/package.json`).length > 0;
  if (step.kind === 'framework' && !isDeclared(step.framework)) return missingPackage(step.framework);

  const problem = `"${beyondPermissionModel(step) ?? ''}" cannot be confined by ${level}, which runs only plain node commands`;
  if (step.via.length > 0 && step.kind !== 'framework')
    return `${problem}: use a script such as "node --test".`;
  throw new MusterError(
    'sandbox_unavailable',
    `${problem}. Install bubblewrap, or set MUSTER_SANDBOX_ALLOW_UNCONFINED=1 to let it read your files and keys.`,
  );
}

/** An image has its own programs, so there the command is run as it stands. */
function stepsOf(words: readonly string[] | undefined, project: Project, { isImage }: Isolation): Step[] {
  if (words === undefined) return [];
  return isImage ? [{ kind: 'program', words, cwd: '.', env: {}, via: [] }] : planCheck(words, project);
}

async function runSteps(sandbox: CheckSession, steps: readonly Step[]): Promise<Ending> {
  const reports: Report[] = [];
  for (const step of steps) {
    if (sandbox.supervisor.stopped !== undefined) return { exitCode: null, reports };
    const result = await runStep(sandbox, step);
    reports.push(...result.reports);
    if (result.exitCode !== 0) return { exitCode: result.exitCode, reports, step };
  }
  return { exitCode: 0, reports };
}

/** Stops the check, and gives false, if the set-up fails or leaves the files other than they were. */
async function setUp(sandbox: CheckSession, steps: readonly Step[]): Promise<boolean> {
  const { supervisor, inputs } = sandbox;
  if (steps.length === 0) return true;
  const { exitCode } = await runSteps({ ...sandbox, inputs: undefined }, steps);
  if (exitCode !== 0)
    supervisor.stop(`The setup command exited with code ${String(exitCode)}; see the output.`);
  const disturbance = await inputs?.findDisturbance();
  if (disturbance?.kind === 'changed')
    supervisor.stop(`In the setup command: ${describeDisturbance(disturbance)}`);
  return supervisor.stopped === undefined;
}

/** A file that has the compiled name of a source which did not parse is left out, or it would run in its place. */
function filesToWrite(given: readonly FileContent[], compiled: Compilation): FileContent[] {
  const unparsed = new Set(compiled.errors.map(({ path }) => path));
  const sources = given.filter(({ path }) => unparsed.has(path) || !unparsed.has(withSourceNames(path)));
  return [...sources, ...compiled.files].filter(isWritten);
}

/** A process cannot know which of two tests of one name it has run, so it is told the names alone. */
function writeWaived(folder: CheckFolder, waived: readonly string[]): void {
  const names = waived.flatMap((id) => [id, id.replace(/ #\d+$/, '')]);
  new TreeWriter(folder.root).file('waived.json', JSON.stringify(names));
}

/** Only its engine can measure a container. The install's figures are added by whoever prepared the layers. */
function usageOf({ usage }: Supervisor, { isImage }: Isolation): CheckRun['result']['usage'] {
  return {
    cpu_ms: isImage ? null : usage.cpuMs,
    peak_memory_mb: isImage || usage.peakBytes === 0 ? null : Math.ceil(usage.peakBytes / 2 ** 20),
    install_ms: null,
    install_cached: null,
  };
}

/** Runs one check or command on a copy of its files, and judges it. */
export async function runCheck(job: CheckJob, host: Host, signal: AbortSignal): Promise<CheckRun> {
  const startedAt = performance.now();
  const { check, environment, waived = [], isCommand = false } = job;
  const { isolation, settings } = host;
  const limits = limitsOf(settings, environment, check.timeout_seconds);
  const project = new Project(job.files);
  const setup = stepsOf(environment?.setup, project, isolation);
  const steps = stepsOf(check.command, project, isolation);
  const unconfined = isolation.confinesPrograms
    ? undefined
    : [...setup, ...steps].find(beyondPermissionModel);
  const refusal =
    unconfined && !settings.allowUnconfined ? refusalOf(unconfined, project, isolation) : undefined;

  const compiled = compileTypeScript(project, entryPointsOf([...setup, ...steps], project));
  const files = filesToWrite(job.files, compiled);

  return withSession({ ...job, files }, project, host, signal, async (session) => {
    const { folder, mishaps } = session;
    writeWaived(folder, waived);
    const inputs = isCommand ? undefined : await Inputs.record(folder, files);
    const supervisor = await Supervisor.over(folder, limits, signal);
    if (refusal !== undefined) supervisor.stop(refusal);

    const reachesRunner = steps.some((step) => runnerOf(step, project));
    const sandbox = { ...session, supervisor, inputs, reachesRunner };
    const isSetUp = await setUp(sandbox, setup);
    const changes = isCommand ? await watchFiles(folder, NOT_THE_WORK) : undefined;
    const { exitCode, reports, step } = await runSteps(sandbox, steps);
    const fault = faultOfContainer(isolation, exitCode, limits);
    if (fault) supervisor.stop(fault.reason);
    await supervisor.checkDisk();

    const rewritten = new Set(compiled.files.map(({ path }) => path));
    const produced =
      changes && supervisor.stopped === undefined ? producedBy(await changes(), session, rewritten) : [];
    if (typeof produced === 'string') supervisor.stop(produced);

    const output = readableOutput(folder.withProjectPaths(supervisor.output));
    const failure = reasonToFail({
      stopped: supervisor.stopped,
      exitCode,
      reports: isCommand && exitCode === 0 ? [] : reports,
      requiredTests: isCommand || isolation.isImage ? [] : requiredTests(steps, project, job.supplied),
      waived,
      diagnosis: explainFailure(output, compiled.errors),
    });
    // A script that failed offline is told of only where it may be the cause.
    const mishap = mishaps.find(({ failsChecks }) => failure !== null || (failsChecks && !isCommand));
    const reason = mishap ? `${failure ?? ''} ${mishap.reason}`.trim() : failure;
    const tests = testsOf(reports).map((test) => ({ ...test, name: folder.withProjectPaths(test.name) }));

    return {
      result: {
        name: check.name,
        command: check.command,
        passed: reason === null,
        reason: reason && folder.withProjectPaths(reason),
        exit_code: exitCode,
        output: mishap ? `${mishap.reason}\n${mishap.output}\n\n${output}`.trim() : output,
        runner: reports[0]?.runner ?? null,
        tests: reports.length > 0 ? countOutcomes(tests) : null,
        isolation:
          unconfined && settings.allowUnconfined
            ? isolation.level.replace('node-permission', 'unconfined')
            : isolation.level,
        duration_ms: Math.round(performance.now() - startedAt),
        usage: usageOf(supervisor, isolation),
      },
      // A file that was cut short by a limit might well have loaded.
      outcomes: { ...outcomesOf(tests), ...(supervisor.stopped === undefined && loadFailuresOf(reports)) },
      isBroken:
        !isSetUp ||
        fault?.isBroken === true ||
        (step !== undefined &&
          (lacksProgram(step, exitCode, output, project) || lacksLibrary(output, tests))),
      produced: typeof produced === 'string' ? [] : produced,
    };
  });
}
