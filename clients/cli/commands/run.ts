import { resolve } from 'node:path';
import { parseInput } from '../../../shared/api/parse.js';
import { taskRequestSchema } from '../../../shared/api/requests.js';
import { MusterError } from '../../../shared/errors.js';
import { MusterClientError, type Task, type TaskRequest } from '../../sdk/index.js';
import { withConnection, type Connection } from '../connection.js';
import { interruption } from '../exit.js';
import { finish, type FollowFlags } from '../follow/finish.js';
import { Follower } from '../follow/follower.js';
import type { Host } from '../host.js';
import { parseCheck } from '../input/check.js';
import { readSuppliedFile } from '../input/files.js';
import { ollamaOffer } from '../model-setup.js';
import { requireWritable } from '../output/package-file.js';
import { say } from '../output/terminal.js';

interface RunFlags extends FollowFlags {
  readonly file?: readonly string[];
  readonly check?: readonly string[];
  readonly plan?: string;
  readonly maxTokens?: number;
  readonly maxUsd?: number;
  readonly maxParallel?: number;
  readonly package?: boolean;
  readonly allowUnchecked?: boolean;
}

export async function run(host: Host, flags: RunFlags, goal: string): Promise<number> {
  const request = await requestOf(goal, flags);
  requireWritable(flags.out);

  return withConnection(host, flags, 'start', async (connection) => {
    // From here on a task may exist, so Ctrl-C must wait until we can say which.
    interruption();
    const { id } = await createTask(connection, request);
    say(`Started ${id}`);
    return finish(new Follower(connection, id), flags);
  });
}

/** Checked here as well as by the API, so that a slip is reported before any server is started. */
async function requestOf(goal: string, flags: RunFlags): Promise<TaskRequest> {
  const files = new Map(flags.file?.map((path) => [resolve(path), path]));
  return parseInput(taskRequestSchema, {
    goal,
    plan: flags.plan && (await import('../input/plan-file.js')).readPlanFile(flags.plan),
    files: [...files.values()].map((path) => readSuppliedFile(path)),
    checks: flags.check?.map(parseCheck),
    parameters: { package: flags.package, allow_unchecked: flags.allowUnchecked },
    budget: { max_tokens: flags.maxTokens, max_usd: flags.maxUsd },
    max_parallel: flags.maxParallel,
  });
}

async function createTask({ client, own, settings }: Connection, request: TaskRequest): Promise<Task> {
  try {
    return await client.createTask(request);
  } catch (cause) {
    if (own || !(cause instanceof MusterClientError) || cause.code !== 'no_model') throw cause;
    const where = ' The setting belongs to the server, which must be started again with it.';
    throw new MusterError('no_model', cause.message + where + (await ollamaOffer(settings)), { cause });
  }
}
