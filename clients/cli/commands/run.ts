import { resolve } from 'node:path';
import { parseInput } from '../../../shared/api/parse.js';
import { taskRequestSchema } from '../../../shared/api/schemas/task-request.js';
import { MusterError } from '../../../shared/errors.js';
import { MusterClientError, type Task, type TaskRequest } from '../../sdk/index.js';
import { withConnection, type Connection } from '../connection.js';
import { isNumbered } from '../definitions/copy.js';
import { EXIT, interruption } from '../exit.js';
import { finish, type FollowFlags } from '../follow/finish.js';
import { Follower } from '../follow/follower.js';
import type { Host } from '../host.js';
import { parseCheck, parseCommand } from '../input/check.js';
import { readingIn, targetIn } from '../input/fields.js';
import { readSuppliedFile } from '../input/files.js';
import type { InputFlags } from '../input/workflow-inputs.js';
import { ollamaOffer } from '../model-setup.js';
import { requireWritable } from '../output/package-file.js';
import { print, printJson, say } from '../output/terminal.js';
import type { Project, ProjectFlags } from '../project/project.js';

interface RunFlags extends FollowFlags, ProjectFlags, InputFlags {
  readonly workflow?: string;
  readonly file?: readonly string[];
  readonly check?: readonly string[];
  readonly plan?: string;
  readonly maxTokens?: number;
  readonly maxUsd?: number;
  readonly maxParallel?: number;
  readonly cache?: boolean;
  readonly package?: boolean;
  readonly runsOn?: string;
  readonly allowUnchecked?: boolean;
  readonly waive?: true | readonly string[];
  readonly allowEdit?: readonly string[];
  readonly change?: string;
  readonly benchmark?: string;
  readonly setup?: string;
  readonly image?: string;
  readonly repoName?: string;
  readonly read?: string;
  readonly publish?: readonly string[];
  readonly detach?: boolean;
  readonly paused?: boolean;
  readonly priority?: number;
  readonly stopBefore?: readonly string[];
  readonly approve?: readonly string[];
}

const loadProjects = () => import('../project/project.js');
const nameOf = async (path: string) => (await import('../project/name.js')).repositoryName(path);

export async function run(host: Host, flags: RunFlags, goal: string | undefined): Promise<number> {
  const request = await requestOf(goal, flags);
  requireWritable(flags.out);
  const project = await projectOf(flags);

  return withConnection(host, flags, flags.detach ? 'detach' : 'start', async (connection) => {
    // From here on a task may exist, so Ctrl-C must wait until we can say which.
    const signal = interruption();
    const source = project && (await (await loadProjects()).sendProject(connection.client, project, signal));
    const task = await createTask(connection, { ...request, source });
    if (flags.detach) {
      await (flags.json ? printJson(task) : print(task.id));
      return EXIT.ok;
    }
    say(`Started ${task.id}`);
    return finish(new Follower(connection, task.id), flags);
  });
}

async function projectOf(flags: RunFlags): Promise<Project | undefined> {
  if (flags.repo !== undefined) return (await loadProjects()).readProject(flags.repo, flags);
  if ((flags.rev ?? flags.allowSecret) === undefined) return undefined;
  throw new MusterError(
    'invalid_input',
    '--rev and --allow-secret need a project. Add --repo, as in: --repo .',
  );
}

/** Checked here as well as by the API, so that a slip is reported before any server is started. */
async function requestOf(goal: string | undefined, flags: RunFlags): Promise<TaskRequest> {
  if ((goal ?? flags.workflow ?? flags.read) === undefined)
    throw new MusterError(
      'invalid_input',
      'Say what should be done, as in: muster run "GOAL". Or give --workflow NAME.',
    );
  const files = new Map(flags.file?.map((path) => [resolve(path), path]));
  if (flags.runsOn !== undefined && !flags.check)
    throw new MusterError('invalid_input', '--runs-on needs a check. Add --check, as in: --check "npm test"');
  const { waive, allowEdit, change, benchmark, setup, image } = flags;
  return parseInput(taskRequestSchema, {
    goal,
    workflow: flags.workflow,
    inputs: (flags.input ?? flags.inputs) && (await import('../input/workflow-inputs.js')).inputsOf(flags),
    plan: flags.plan && (await import('../input/plan-file.js')).readPlanFile(flags.plan),
    files: flags.file && [...files.values()].map((path) => readSuppliedFile(path)),
    checks: flags.check?.map((text) => ({ ...parseCheck(text), runs_on: flags.runsOn })),
    parameters: {
      package: flags.package,
      allow_unchecked: flags.allowUnchecked,
      waive,
      allow_edit: allowEdit,
      change,
      repository: flags.repoName ?? (flags.repo && (await nameOf(flags.repo))),
      benchmark: benchmark && parseCommand(benchmark, '--benchmark'),
    },
    environment: (setup ?? image) && { setup: setup && parseCommand(setup, '--setup'), image },
    budget: { max_tokens: flags.maxTokens, max_usd: flags.maxUsd },
    max_parallel: flags.maxParallel,
    cache: flags.cache === false ? false : undefined,
    read: flags.read && readingIn(flags.read, '--read'),
    publish: flags.publish?.map((text) => targetIn(text, '--publish')),
    paused: flags.paused,
    priority: flags.priority,
    stop_before: flags.stopBefore,
    approvals: flags.approve,
  });
}

async function createTask(
  { client, own, settings, isSpare }: Connection,
  request: TaskRequest,
): Promise<Task> {
  if (isSpare && isNumbered(request.workflow ?? ''))
    throw new MusterError(
      'folder_in_use',
      `Another command has the data folder that holds ${request.workflow ?? ''}. Wait for it, or start: muster serve`,
    );
  try {
    return await client.createTask(request);
  } catch (cause) {
    if (own || !(cause instanceof MusterClientError) || cause.code !== 'no_model') throw cause;
    const where = ' The setting belongs to the server, which must be started again with it.';
    throw new MusterError('no_model', cause.message + where + (await ollamaOffer(settings)), { cause });
  }
}
