/** Holds what the server says in the end against what its users heard and its model sold. Each fault is a sentence. */
import { isDeepStrictEqual } from 'node:util';
import { strFromU8, unzipSync } from 'fflate';
import type { MusterClient, Task, TaskEvent } from '../../clients/sdk/index.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import { LAST, type Acknowledged } from './load.js';
import { BILL, marksIn, type Purchase } from './provider.js';

type Check = readonly [holds: boolean, fault: string];

const faultsOf = (checks: readonly Check[]): string[] =>
  checks.flatMap(([holds, fault]) => (holds ? [] : fault));

/** Each purchase that was later made again. */
export function repeatsOf(purchases: readonly Purchase[]): Purchase[] {
  const callOf = ({ task, subtask, turn }: Purchase): string => `${task} ${subtask} ${turn}`;
  const latest = new Map(purchases.map((purchase) => [callOf(purchase), purchase]));
  return purchases.filter((purchase) => latest.get(callOf(purchase)) !== purchase);
}

/**
 * The calls that were open when their process was killed: its last for each subtask, unless it showed the reply.
 * A reply on its way to the disk counts, since nobody outside can tell it from one on its way to the server.
 */
export function inFlightAtKills(purchases: readonly Purchase[], kills: number): Purchase[] {
  const lastOfEach = new Map(
    purchases.map((purchase) => [`${purchase.life} ${purchase.task} ${purchase.subtask}`, purchase]),
  );
  return [...lastOfEach.values()].filter(({ life, shownBy }) => life < kills && !shownBy.has(life));
}

export function auditRepeats(purchases: readonly Purchase[], kills: number): string[] {
  const inFlight = new Set(inFlightAtKills(purchases, kills));
  return repeatsOf(purchases).flatMap((lost) => {
    const repeat = `${lost.task}: turn ${lost.turn} of ${lost.subtask} was bought again`;
    if (lost.shownBy.size > 0) return `${repeat}, though its reply had been stored.`;
    return inFlight.has(lost) ? [] : `${repeat}, though no kill caught it in flight.`;
  });
}

export async function auditTasks(
  client: MusterClient,
  acknowledged: readonly Acknowledged[],
  purchases: readonly Purchase[],
): Promise<string[]> {
  const faults: string[] = [];
  for (const sent of acknowledged) {
    const task = await client.getTask(sent.id);
    const bought = purchases.filter((purchase) => purchase.task === sent.id);
    const checks = [
      ...(await checkRecord(client, sent)),
      ...checkWork(task, bought),
      ...checkUsage(task, bought),
      ...(await checkPackage(client, task, bought)),
    ];
    faults.push(...faultsOf(checks).map((fault) => `${sent.id}: ${fault}`));
  }

  const listed: string[] = [];
  for await (const { id } of client.iterateTasks({ status: 'completed' })) listed.push(id);
  if (!isDeepStrictEqual(listed.sort(), acknowledged.map(({ id }) => id).sort()))
    faults.push(`${acknowledged.length} tasks were acknowledged, but other ones are listed as completed.`);
  return faults;
}

async function checkRecord(client: MusterClient, sent: Acknowledged): Promise<Check[]> {
  const stored: TaskEvent[] = [];
  for await (const event of client.watchTask(sent.id)) stored.push(event);
  const again = await client.createTask(sent.request, { idempotencyKey: sent.idempotencyKey });
  return [
    [isDeepStrictEqual(stored.slice(0, sent.events.length), sent.events), 'an event was lost or changed.'],
    [stored.every(({ seq }, index) => seq === index + 1), 'its events have a gap.'],
    [again.id === sent.id, 'its Idempotency-Key made a second task.'],
  ];
}

function checkWork({ status, result, subtasks }: Task, bought: readonly Purchase[]): Check[] {
  const answerOf = (id: string): Purchase | undefined => bought.findLast(({ subtask }) => subtask === id);
  const wasGiven = (id: string, input: string): boolean =>
    answerOf(id)?.quotes.includes(answerOf(input)?.mark ?? '') === true;
  return [
    [status === 'completed', `it is ${status}.`],
    [result?.output === answerOf(LAST)?.mark, "its output is not its last subtask's reply."],
    ...subtasks.flatMap(({ id, kind, depends_on, retry_count, last_error }): Check[] => [
      [retry_count === 0, `${id} used up an attempt: ${last_error ?? ''}`],
      [kind !== 'work' || depends_on.every((input) => wasGiven(id, input)), `${id} was given a wrong input.`],
    ]),
  ];
}

function checkUsage({ usage }: Task, { length: calls }: readonly Purchase[]): Check[] {
  const covers =
    usage.calls >= calls &&
    usage.input_tokens >= calls * BILL.input &&
    usage.output_tokens >= calls * BILL.output;
  return [[covers, `the model billed ${calls} calls, but the ledger has ${JSON.stringify(usage)}.`]];
}

async function checkPackage(client: MusterClient, task: Task, bought: readonly Purchase[]): Promise<Check[]> {
  if (!task.subtasks.some(({ agent }) => agent === 'code')) return [];
  if (!task.result?.package_url) return [[false, 'it has no package.']];
  const zip = await client.downloadPackage(task.id);
  const files = unzipSync(zip, { filter: ({ name }) => !name.startsWith('.muster/') });
  const marks = Object.values(files).flatMap((bytes) => marksIn(strFromU8(bytes)));
  const written = bought.findLast(({ subtask, turn }) => subtask === LAST && turn === 0);
  return [
    [(await verifyPackage(zip)).ok, 'its package does not verify.'],
    [isDeepStrictEqual(marks, [written?.mark]), 'its package does not hold the file that was written.'],
  ];
}
