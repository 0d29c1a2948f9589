/** What the janitor and `muster doctor` do about a project's destinations. */
import { failed, ok, warning, type Diagnosis, type Verdict } from '../diagnostics/diagnosis.js';
import type { Ports } from '../ports/index.js';
import { TEST_TYPE } from './delivery.js';
import { dropRemains, isLive, listDestinations, listEntries, type Destination } from './destination.js';
import { DeliveryLog } from './log.js';

const LOG_LIMITS = { days: 7, finished: 5_000 } as const;
export const DISABLED_BY_A_PERSON = 'It was disabled by a person.';
const DAY_MS = 86_400_000;
/** Longer than any function that read a destination before it was deleted can go on running. */
const SETTLE_MS = 20 * 60_000;
const OVERDUE_MS = 5 * 60_000;

type Stores = Pick<Ports, 'records' | 'clock'>;

async function trim(log: DeliveryLog, nowMs: number): Promise<void> {
  let finished = 0;
  let after: string | undefined;
  do {
    const { items, next } = await log.page({ after, limit: 200 });
    for (const delivery of items) {
      const isOld = nowMs - delivery.run.began_ms > LOG_LIMITS.days * DAY_MS;
      const isSurplus = delivery.status !== 'pending' && ++finished > LOG_LIMITS.finished;
      if (isOld || isSurplus) await log.remove(delivery);
    }
    after = next ?? undefined;
  } while (after !== undefined);
}

export async function tidyDeliveries({ records, clock }: Stores, project: string): Promise<void> {
  for (const entry of await listEntries(records, project)) {
    const log = new DeliveryLog(records, entry);
    if (isLive(entry)) {
      await trim(log, clock.now());
      continue;
    }
    await log.erase();
    if (clock.now() - entry.deleted_ms > SETTLE_MS) await dropRemains(records, entry);
  }
}

async function verdictOn(destination: Destination, { records, clock }: Stores): Promise<Verdict> {
  const { id, target, health, disabled_reason } = destination;
  const command = (verb: string): string =>
    `\`muster ${target.kind === 'webhook' ? 'webhooks' : 'notifications'} ${verb} ${id}\``;
  const remedy = health.failure?.remedy ?? '';
  if (disabled_reason === DISABLED_BY_A_PERSON) return ok(disabled_reason);
  if (disabled_reason !== null)
    return failed(`It was disabled. ${disabled_reason}`, `${remedy} Then run ${command('enable')}.`.trim());
  if (health.failure)
    return warning(
      `It has been failing since ${health.failure.since}. ${health.failure.error}`,
      `${remedy} Try it with ${command('test')}, and send what failed with ${command('replay')}.`,
    );

  const log = new DeliveryLog(records, destination);
  const [[first], { items }] = await Promise.all([log.tickets(1), log.page({ after: undefined, limit: 50 })]);
  if (first && clock.now() - Math.max(first.due_ms, health.resting_until_ms) > OVERDUE_MS)
    return warning(
      'Deliveries are overdue.',
      "Locally, run `muster serve`. In AWS, read the courier function's log.",
    );
  const lost = items.filter(({ status, type }) => status === 'failed' && type !== TEST_TYPE).length;
  if (lost > 0)
    return warning(`${lost} of its last ${items.length} deliveries failed.`, `Run ${command('replay')}.`);
  return ok(
    items.some(({ status }) => status === 'delivered')
      ? 'It takes deliveries.'
      : 'Nothing has been delivered yet.',
  );
}

/** A line for each webhook and channel. It sends nothing. */
export async function examineDestinations(ports: Stores, project: string): Promise<Diagnosis[]> {
  const destinations = await listDestinations(ports.records, project);
  return Promise.all(
    destinations.map(async (destination) => ({
      name: `${destination.target.kind} ${destination.id}`,
      ...(await verdictOn(destination, ports)),
    })),
  );
}
