import { z } from 'zod';
import { MusterError } from '../../errors.js';
import { RunnerDesk } from '../../runners/desk.js';
import { isOnline, listPresences, type Presence } from '../../runners/presence.js';
import {
  claimSchema,
  finishRequestSchema,
  heartbeatRequestSchema,
  pollRequestSchema,
  runnerSchema,
  transfersRequestSchema,
  transfersSchema,
  type Order,
  type RunnerView,
} from '../../runners/protocol.js';
import { Runs } from '../../runners/runs.js';
import { route, type Caller, type Route } from '../route.js';
import { pageSchema } from '../schemas/common.js';

const TRANSFER_SECONDS = 900;

async function runnerView(presence: Presence, { ports, project }: Caller): Promise<RunnerView> {
  const { seen_ms, runs: ids, ...profile } = presence;
  const store = new Runs(ports.records, project);
  const runs = (await Promise.all(ids.map((id) => store.get(id)))).flatMap((run) => {
    if (run?.end !== null || run.holder?.ran_on.runner !== profile.name) return [];
    const { id: run_id, task_id, subtask_id, holder } = run;
    return [{ run_id, task_id, subtask_id, profile: holder.profile, activity: holder.activity }];
  });
  return {
    ...profile,
    online: isOnline(presence, ports.clock.now()),
    seen_at: new Date(seen_ms).toISOString(),
    runs,
  };
}

/** A runner's key opens the blobs of the run that it holds, and no others. */
async function requireListed(
  hashes: readonly string[],
  order: string,
  { tasks, project }: Caller,
): Promise<void> {
  if (hashes.every((hash) => hash === order)) return;
  const { files } = JSON.parse(await tasks.contents.of(project).getText({ blob: order })) as Order;
  const listed = new Set([order, ...files.map(({ blob }) => blob)]);
  const foreign = hashes.find((hash) => !listed.has(hash));
  if (foreign) throw new MusterError('forbidden', `The blob ${foreign} is not in this run's order.`);
}

export const runnerRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/runners',
    name: 'listRunners',
    summary: "List the project's runners, what each can do, and what it is doing",
    response: pageSchema(runnerSchema),
    async handle(_, caller) {
      const presences = await listPresences(caller.ports, caller.project);
      return { items: await Promise.all(presences.map((one) => runnerView(one, caller))), next_cursor: null };
    },
  }),
  route({
    method: 'post',
    path: '/runners/poll',
    name: 'pollRunner',
    summary: 'Say what a runner can do, and claim a run if it has a slot free',
    role: 'runner',
    isUnaudited: true,
    body: pollRequestSchema,
    response: z.object({ claim: claimSchema.nullable() }),
    handle: async ({ body }, caller) => ({ claim: await new RunnerDesk(caller).poll(body) }),
  }),
  route({
    method: 'post',
    path: '/runs/{run_id}/heartbeat',
    name: 'sendHeartbeat',
    summary: 'Renew a claim, and learn whether to stop',
    role: 'runner',
    isUnaudited: true,
    body: heartbeatRequestSchema,
    response: z.object({ stop: z.boolean() }),
    handle: async ({ params, body }, caller) => ({
      stop: await new RunnerDesk(caller).heartbeat(params.run_id, body),
    }),
  }),
  route({
    method: 'post',
    path: '/runs/{run_id}/transfers',
    name: 'createTransfers',
    summary: "Get signed URLs for a claimed run's order and files, or for its result",
    role: 'runner',
    isUnaudited: true,
    body: transfersRequestSchema,
    response: transfersSchema,
    async handle({ params, body: { token, downloads = [], upload } }, caller) {
      const { blobs } = caller.ports;
      const { order, end } = await new RunnerDesk(caller).requireHeld(params.run_id, token);
      if (end === 'withdrawn' || (end && downloads.length > 0))
        throw new MusterError(
          'wrong_state',
          'The run has ended: it was finished or cancelled, or its claim expired.',
        );
      await requireListed(downloads, order, caller);
      const contents = caller.tasks.contents.of(caller.project);
      const options = { origin: new URL(caller.request.url).origin, expiresInSeconds: TRANSFER_SECONDS };
      return {
        downloads: await Promise.all(
          downloads.map((hash) => blobs.downloadUrl(contents.keyOf(hash), { ...options, filename: hash })),
        ),
        upload:
          upload && !end
            ? await blobs.uploadUrl(contents.keyOf(upload.sha256), { ...upload, ...options })
            : null,
      };
    },
  }),
  route({
    method: 'post',
    path: '/runs/{run_id}/finish',
    name: 'finishRun',
    summary: "Hand in a claimed run's result or error, and what it spent",
    role: 'runner',
    body: finishRequestSchema,
    response: z.object({ id: z.string() }),
    async handle({ params, body }, caller) {
      await new RunnerDesk(caller).finish(params.run_id, body);
      return { id: params.run_id };
    },
  }),
];
