import { dirname, join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runnablePath } from '../checks/compiled-names.js';
import { missingPackage } from '../checks/diagnosis.js';
import type { FileReport, Report } from '../checks/evidence.js';
import { describeMochaFailures, readFrameworkReport, withReporting } from '../checks/framework-report.js';
import { filtersTests, formatFlag, loadsModule, type NodeFlag } from '../checks/node-command.js';
import { readNodeReport, type ReportContext } from '../checks/node-report.js';
import { isShell, runnerOf, type Step } from '../checks/plan.js';
import { foldersUpFrom, isObject, type Project } from '../checks/project.js';
import { selectTests } from '../checks/test-files.js';
import type { CheckFolder } from './folder.js';
import { describeDisturbance, type Inputs } from './inputs.js';
import type { Isolation } from './isolation.js';
import { beyondPermissionModel, permissionFlags } from './permission.js';
import { libraryPath, runtimeFile } from './runtime-files.js';
import type { Supervisor } from './supervisor.js';

export interface Sandbox {
  readonly project: Project;
  readonly folder: CheckFolder;
  readonly isolation: Isolation;
  readonly supervisor: Supervisor;
  readonly inputs: Inputs;
  /** Whether some step of the check must bring a report from a test runner. */
  readonly reachesRunner: boolean;
}

export interface StepResult {
  readonly exitCode: number | null;
  readonly report?: Report | undefined;
}

type StepOf<Kind> = Extract<Step, { kind: Kind }>;
type Environment = Readonly<Record<string, string>>;

function refuse({ supervisor }: Sandbox, reason: string): StepResult {
  supervisor.stop(reason);
  return { exitCode: null };
}

function notAFolder({ cwd }: Step): string {
  return `The command runs in "${cwd}", which is not a folder of the project.`;
}

async function launch(
  sandbox: Sandbox,
  step: Step,
  words: readonly string[],
  extra: Environment,
): Promise<number | null> {
  const { folder, isolation, supervisor } = sandbox;
  // Asked before every command, since the last one may have removed the folder or made it a link.
  if (!(await folder.canEnter(step.cwd))) return refuse(sandbox, notAFolder(step)).exitCode;

  const tools = foldersUpFrom(step.cwd).map((parent) => join(folder.files, parent, 'node_modules/.bin'));
  const env = {
    PATH: [dirname(process.execPath), ...tools, '/usr/bin', '/bin'].join(':'),
    ...libraryPath(),
    HOME: folder.temp,
    TMPDIR: folder.temp,
    CI: 'true',
    NO_COLOR: '1',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
    ...step.env,
    ...extra,
  };
  const cwd = join(folder.files, step.cwd);
  // The variables are set inside the isolation: LD_PRELOAD must not reach the program that builds it.
  const assignments = Object.entries(env).map((pair) => pair.join('='));
  return supervisor.run(
    [...isolation.wrap(folder.root, cwd), '/usr/bin/env', '-i', ...assignments, ...words],
    cwd,
  );
}

/**
 * Follows every process, since a later one could put the files back. The same bytes written again are
 * excused only in a lone program that ran no tests, where another step runs them on the real files.
 */
async function auditInputs(sandbox: Sandbox, step: Step, report: Report | undefined): Promise<void> {
  const { inputs, supervisor, reachesRunner } = sandbox;
  if (supervisor.stopped !== undefined) return;
  const disturbance = await inputs.findDisturbance();
  if (!disturbance) return;
  const runsShell = step.kind === 'program' && isShell(step.words[0] ?? '');
  const isExcused = disturbance.kind === 'touched' && reachesRunner && !report && !runsShell;
  if (!isExcused) supervisor.stop(describeDisturbance(disturbance));
}

/** Makes every Node process of the step record what it does, however deep in scripts it is started. */
function recording({ folder }: Sandbox, step: Step): Environment {
  const options = [
    `--require=${JSON.stringify(runtimeFile('probe.cjs'))}`,
    `--test-reporter=${pathToFileURL(runtimeFile('reporter.cjs')).href}`,
    '--test-reporter-destination=stdout',
    // Its advice would be to edit the sandbox's own package.json.
    '--disable-warning=MODULE_TYPELESS_PACKAGE_JSON',
    step.env.NODE_OPTIONS ?? '',
  ];
  return { MUSTER_REPORT: folder.report, NODE_OPTIONS: options.join(' ').trim() };
}

function contextOf({ project, folder }: Sandbox, isFiltered = false): ReportContext {
  return { project, isFiltered, toProjectPath: (location) => folder.toProjectPath(location) };
}

/** Gathers what a process left behind: its report, and any mark on the files. */
async function collect(sandbox: Sandbox, step: Step, isFiltered = false): Promise<Report | undefined> {
  const recorded = readNodeReport(await sandbox.folder.takeReport(), contextOf(sandbox, isFiltered));
  const runner = runnerOf(step, sandbox.project);
  const report = recorded ?? (runner && { runner, files: undefined });
  await auditInputs(sandbox, step, report);
  return report;
}

function launchNode(
  sandbox: Sandbox,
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
  const role: Environment = runnerOf(step, project) ? { NODE_TEST_CONTEXT: 'muster' } : {};
  return launch(sandbox, step, words, { ...recording(sandbox, step), ...role });
}

/** Does the work of `node --test`, which needs child processes, so that it is the same at every level. */
async function runTestFiles(sandbox: Sandbox, step: StepOf<'node'>): Promise<StepResult> {
  const { folder, supervisor } = sandbox;
  const { operands, flags } = step.command;
  if (!(await folder.canEnter(step.cwd))) return refuse(sandbox, notAFolder(step));
  const paths = await folder.list();
  const unmatched = operands.find((operand) => selectTests(paths, step.cwd, operand).length === 0);
  if (unmatched !== undefined) return refuse(sandbox, `No tests ran: no test file matches ${unmatched}.`);

  const selected = (operands.length > 0 ? operands : ['.']).flatMap((operand) =>
    selectTests(paths, step.cwd, operand),
  );
  const files: FileReport[] = [];
  let exitCode: number | null = 0;
  for (const path of new Set(selected)) {
    if (supervisor.stopped !== undefined) break;
    supervisor.print(`# ${path}\n`);
    const code = await launchNode(sandbox, step, [`./${posix.relative(step.cwd, path)}`]);
    if (exitCode === 0) exitCode = code;
    const report = await collect(sandbox, step, filtersTests(flags));
    files.push(...(report?.files ?? [{ path, tests: [], finished: false, owesTests: true }]));
  }
  return { exitCode, report: { runner: 'node:test', files } };
}

async function runFramework(sandbox: Sandbox, step: StepOf<'framework'>): Promise<StepResult> {
  const { project, folder, supervisor } = sandbox;
  const { framework, args, cwd } = step;
  const [manifest = ''] = project.findUp(cwd, `node_modules/${framework}/package.json`);
  const bin = project.json(manifest)?.bin;
  const entry = isObject(bin) ? bin[framework] : bin;
  if (typeof entry !== 'string') return refuse(sandbox, missingPackage(framework));

  const script = join(folder.files, dirname(manifest), entry);
  const words = [process.execPath, script, ...withReporting(framework, args, folder.report)];
  const exitCode = await launch(sandbox, step, words, {});
  const text = await folder.takeReport();
  if (framework === 'mocha') supervisor.print(describeMochaFailures(text));
  const report = readFrameworkReport(framework, text, contextOf(sandbox));
  await auditInputs(sandbox, step, report);
  return { exitCode, report };
}

export async function runStep(sandbox: Sandbox, step: Step): Promise<StepResult> {
  switch (step.kind) {
    case 'broken':
      return refuse(sandbox, step.reason);
    case 'echo':
      sandbox.supervisor.print(`${step.text}\n`);
      return { exitCode: 0 };
    case 'framework':
      return runFramework(sandbox, step);
    case 'node': {
      if (step.command.isTest) return runTestFiles(sandbox, step);
      const exitCode = await launchNode(sandbox, step, step.command.operands);
      return { exitCode, report: await collect(sandbox, step) };
    }
    case 'program': {
      const exitCode = await launch(sandbox, step, step.words, recording(sandbox, step));
      return { exitCode, report: await collect(sandbox, step) };
    }
  }
}
