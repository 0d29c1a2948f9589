import { dirname, join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runnablePath } from '../checks/compiled-names.js';
import type { FileReport, Report } from '../checks/evidence.js';
import { readFrameworkReports } from '../checks/framework-report.js';
import { objectionToGlob } from '../checks/globs.js';
import { filtersTests, formatFlag, loadsModule, type NodeFlag } from '../checks/node-command.js';
import { readNodeReport } from '../checks/node-report.js';
import { isShell, runnerOf, type Step } from '../checks/plan.js';
import { selectAllTests, selectTests } from '../checks/test-files.js';
import { isObject } from '../json.js';
import { describeDisturbance, type Inputs } from './inputs.js';
import { launch, notAFolder, type Supervised } from './launch.js';
import { beyondPermissionModel, permissionFlags } from './permission.js';
import { runtimeFile } from './runtime-files.js';
import type { Variables } from './session.js';

export interface CheckSession extends Supervised {
  /** Undefined for a command, which may change the files. */
  readonly inputs: Inputs | undefined;
  /** Whether some step of the check must bring a report from a test runner. */
  readonly reachesRunner: boolean;
}

export interface StepResult {
  readonly exitCode: number | null;
  readonly reports: readonly Report[];
}

type StepOf<Kind> = Extract<Step, { kind: Kind }>;

function refuse({ supervisor }: CheckSession, reason: string): StepResult {
  supervisor.stop(reason);
  return { exitCode: null, reports: [] };
}

/**
 * Follows every process, since a later one could put the files back. The same bytes written again are
 * excused only in a lone program that ran no tests, where another step runs them on the real files.
 */
async function auditInputs(sandbox: CheckSession, step: Step, ranTests: boolean): Promise<void> {
  const { inputs, supervisor, reachesRunner } = sandbox;
  if (supervisor.stopped !== undefined) return;
  const disturbance = await inputs?.findDisturbance();
  if (!disturbance) return;
  const runsShell = step.kind === 'program' && isShell(step.words[0] ?? '');
  const isExcused = disturbance.kind === 'touched' && reachesRunner && !ranTests && !runsShell;
  if (!isExcused) supervisor.stop(describeDisturbance(disturbance));
}

/** Makes every Node and Python process of the step record what it does, however deep in scripts it is started. */
function recording({ folder }: CheckSession, step: Step): Variables {
  const options = [
    `--require=${JSON.stringify(runtimeFile('probe.cjs'))}`,
    `--test-reporter=${pathToFileURL(runtimeFile('reporter.cjs')).href}`,
    '--test-reporter-destination=stdout',
    // Its advice would be to edit the sandbox's own package.json.
    '--disable-warning=MODULE_TYPELESS_PACKAGE_JSON',
    step.env.NODE_OPTIONS ?? '',
  ];
  return {
    MUSTER_REPORT: folder.report,
    PYTEST_PLUGINS: 'muster_pytest',
    NODE_OPTIONS: options.join(' ').trim(),
  };
}

/** Gathers what a process left behind: its reports, and any mark on the files. */
async function collect(sandbox: CheckSession, step: Step, isFiltered = false): Promise<Report[]> {
  const { project, folder } = sandbox;
  const context = {
    project,
    isFiltered,
    toProjectPath: (location: string) => folder.toProjectPath(location),
  };
  const text = await folder.takeReport();
  const recorded = [readNodeReport(text, context) ?? [], readFrameworkReports(text, context)].flat();
  const runner = runnerOf(step, project);
  const reports = recorded.length === 0 && runner ? [{ runner, files: undefined }] : recorded;
  await auditInputs(sandbox, step, reports.length > 0);
  return reports;
}

function launchNode(
  sandbox: CheckSession,
  step: StepOf<'node'>,
  operands: readonly string[],
): Promise<number | null> {
  const { project, folder, isolation } = sandbox;
  const runnable = (path: string): string =>
    project.has(posix.join(step.cwd, path)) ? runnablePath(path) : path;
  const withRunnable = (flag: NodeFlag): NodeFlag =>
    loadsModule(flag) ? { ...flag, value: runnable(flag.value ?? '') } : flag;

  const needsModel = !isolation.confinesPrograms && beyondPermissionModel(step) === undefined;
  const words = [
    process.execPath,
    ...(needsModel ? permissionFlags(folder.root) : []),
    ...step.command.flags.map(withRunnable).flatMap(formatFlag),
    '--',
    ...operands.map((operand, index) => (index === 0 ? runnable(operand) : operand)),
  ];
  const role: Variables = runnerOf(step, project) ? { NODE_TEST_CONTEXT: 'muster' } : {};
  return launch(sandbox, step, words, { ...recording(sandbox, step), ...role });
}

/** Does the work of `node --test`, which needs child processes, so that it is the same at every level. */
async function runTestFiles(sandbox: CheckSession, step: StepOf<'node'>): Promise<StepResult> {
  const { folder, supervisor } = sandbox;
  const { operands, flags } = step.command;
  if (!(await folder.canEnter(step.cwd))) return refuse(sandbox, notAFolder(step));
  const paths = await folder.list();
  const unmatched = operands.find((operand) => selectTests(paths, step.cwd, operand).length === 0);
  if (unmatched !== undefined) {
    const objection = objectionToGlob(posix.join(step.cwd, unmatched));
    return refuse(sandbox, objection ?? `No tests ran: no test file matches ${unmatched}.`);
  }

  const files: FileReport[] = [];
  let exitCode: number | null = 0;
  for (const path of new Set(selectAllTests(paths, step.cwd, operands))) {
    if (supervisor.stopped !== undefined) break;
    supervisor.print(`# ${path}\n`);
    const code = await launchNode(sandbox, step, [`./${posix.relative(step.cwd, path)}`]);
    if (exitCode === 0) exitCode = code;
    const [report] = await collect(sandbox, step, filtersTests(flags));
    files.push(...(report?.files ?? [{ path, tests: [], finished: false, owesTests: true }]));
  }
  return { exitCode, reports: [{ runner: 'node:test', files }] };
}

/** Supplied files hold no links, so a supplied node_modules has no `.bin` to find the framework in. */
function frameworkCommand(
  { project, folder }: CheckSession,
  { framework, cwd }: StepOf<'framework'>,
): string[] {
  const [manifest = ''] = project.findUp(cwd, `node_modules/${framework}/package.json`);
  const bin = project.json(manifest)?.bin;
  const entry = isObject(bin) ? bin[framework] : bin;
  return typeof entry === 'string'
    ? [process.execPath, join(folder.files, dirname(manifest), entry)]
    : [framework];
}

async function runProgram(sandbox: CheckSession, step: Step, words: readonly string[]): Promise<StepResult> {
  const exitCode = await launch(sandbox, step, words, recording(sandbox, step));
  return { exitCode, reports: await collect(sandbox, step) };
}

export async function runStep(sandbox: CheckSession, step: Step): Promise<StepResult> {
  switch (step.kind) {
    case 'broken':
      return refuse(sandbox, step.reason);
    case 'echo':
      sandbox.supervisor.print(`${step.text}\n`);
      return { exitCode: 0, reports: [] };
    case 'framework':
      return runProgram(sandbox, step, [...frameworkCommand(sandbox, step), ...step.args]);
    case 'node': {
      if (step.command.isTest) return runTestFiles(sandbox, step);
      const exitCode = await launchNode(sandbox, step, step.command.operands);
      return { exitCode, reports: await collect(sandbox, step) };
    }
    case 'program':
      return runProgram(sandbox, step, step.words);
  }
}
