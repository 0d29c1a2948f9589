/** Which runners a project has. Each poll says so again, and is written down only now and then. */
import { keys } from '../core/keys.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import { MusterError } from '../errors.js';
import type { Ports } from '../ports/index.js';
import { RUNNER_LIMITS, type PollRequest } from './protocol.js';

type Storage = Pick<Ports, 'records' | 'clock'>;

export interface Presence extends PollRequest {
  readonly key_id: string;
  readonly seen_ms: number;
}

const REFRESH_MS = 15_000;
const ONLINE_MS = 45_000;
const FORGET_MS = 7 * 86_400_000;

export function isOnline({ slots, seen_ms }: Presence, nowMs: number): boolean {
  return slots > 0 && nowMs - seen_ms < ONLINE_MS;
}

export async function listPresences({ records }: Storage, project: string): Promise<Presence[]> {
  return (await records.query(keys.runners(project))).map(
    ({ body }) => (decodeRecord(body) as { runner: Presence }).runner,
  );
}

export async function onlineRunners(storage: Storage, project: string): Promise<Presence[]> {
  return (await listPresences(storage, project)).filter((runner) => isOnline(runner, storage.clock.now()));
}

/** Forgets those that are long gone and, while the list is full, the one that has been offline longest. */
async function makeRoom(storage: Storage, project: string): Promise<void> {
  const nowMs = storage.clock.now();
  const known = (await listPresences(storage, project)).sort((a, b) => a.seen_ms - b.seen_ms);
  let count = known.length;
  for (const runner of known.filter((one) => !isOnline(one, nowMs))) {
    if (count < RUNNER_LIMITS.runners && nowMs - runner.seen_ms < FORGET_MS) break;
    await storage.records.delete({ partition: keys.runners(project), sort: runner.name });
    count -= 1;
  }
  if (count >= RUNNER_LIMITS.runners)
    throw new MusterError(
      'wrong_state',
      `The project has ${count} runners online, which is the limit. Stop one.`,
    );
}

export async function notePresence(
  storage: Storage,
  project: string,
  poll: PollRequest & Pick<Presence, 'key_id'>,
): Promise<void> {
  const { records, clock } = storage;
  const key = { partition: keys.runners(project), sort: poll.name };
  const record = await records.get(key);
  if (record) {
    const { seen_ms, ...last } = (decodeRecord(record.body) as { runner: Presence }).runner;
    if (clock.now() - seen_ms < REFRESH_MS && JSON.stringify(last) === JSON.stringify(poll)) return;
  } else await makeRoom(storage, project);
  const runner: Presence = { ...poll, seen_ms: clock.now() };
  await records.put({ ...key, version: (record?.version ?? 0) + 1, body: encodeRecord({ runner }) });
}
