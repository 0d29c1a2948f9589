/** What can be learnt of either deployment without calling a model. */
import type { AgentCatalog } from '../agents/catalog.js';
import { readSweeperRun } from '../core/sweep-record.js';
import { examineDestinations } from '../delivery/upkeep.js';
import { ROLES } from '../domain/roles.js';
import { examineLearning } from '../learning/diagnosis.js';
import type { Sandbox } from '../ports/checks.js';
import type { Ports } from '../ports/index.js';
import type { Models } from '../ports/models.js';
import { SWEEP_INTERVAL_SECONDS } from '../topology.js';
import { examine, failed, ok, warning, type Diagnosis, type Verdict } from './diagnosis.js';

export interface Patient {
  readonly ports: Ports;
  readonly models: Models;
  readonly agents: AgentCatalog;
  readonly sandbox: Pick<Sandbox, 'probe'>;
}

const SWEEPS_MISSED = 3;
const CHECK_STORAGE = "Check the data folder's disk, or in AWS the api function's log.";
const CHECK_SWEEPER =
  "Locally, run `muster serve`. In AWS, read the sweeper's log, and see that its schedule is enabled.";

async function examineStorage({ records, blobs, clock }: Ports, project: string): Promise<Verdict> {
  const key = { partition: `${project}#diagnostics`, sort: 'probe' };
  const path = `${project}/diagnostics/probe`;
  await records.put({ ...key, version: clock.now(), body: '{}' });
  await blobs.put(path, Buffer.from('probe'));
  const [record, blob] = await Promise.all([records.get(key), blobs.get(path)]);
  return record && blob
    ? ok('A record and a blob were written and read.')
    : failed('A write could not be read back.', CHECK_STORAGE);
}

async function examineSweeper({ records, clock }: Ports): Promise<Verdict> {
  const last = await readSweeperRun(records);
  if (!last) return warning('It has not run yet.', `Ask again in a minute. ${CHECK_SWEEPER}`);
  const seconds = Math.max(0, Math.round((clock.now() - last.started_ms) / 1_000));
  const detail = `It last ran ${seconds} s ago.`;
  if (seconds > SWEEPS_MISSED * SWEEP_INTERVAL_SECONDS)
    return warning(`${detail} Until it runs, work that a crash interrupted waits.`, CHECK_SWEEPER);
  if (last.failures === 0) return ok(detail);
  return warning(
    `${detail} It could not sweep ${last.failures} task${last.failures === 1 ? '' : 's'}.`,
    'If that lasts, search the log for "Could not sweep a task", which gives the task and the cause.',
  );
}

async function examineSandbox(sandbox: Patient['sandbox']): Promise<Verdict> {
  const isolation = await sandbox.probe();
  return isolation.startsWith('node-permission')
    ? warning(`Checks are isolated by ${isolation}, which holds only Node programs.`, 'Install bubblewrap.')
    : ok(`Checks are isolated by ${isolation}.`);
}

/** The examinations that write and start nothing. */
export function glanceAt({ ports, models, agents }: Patient): Promise<Diagnosis[]> {
  return Promise.all([
    examine('sweeper', CHECK_STORAGE, () => examineSweeper(ports)),
    ...ROLES.map((role) =>
      examine(`${role}: model`, 'Set that in .env, and restart the server or deploy again.', async () =>
        ok(models.resolve(await agents.get(role))),
      ),
    ),
  ]);
}

export async function diagnose(patient: Patient, project: string): Promise<Diagnosis[]> {
  const parts = await Promise.all([
    examine('storage', CHECK_STORAGE, () => examineStorage(patient.ports, project)),
    examine('sandbox', 'Mend that. Until then, tasks that need checks are refused.', () =>
      examineSandbox(patient.sandbox),
    ),
    glanceAt(patient),
    examineLearning(patient.ports, project),
    examineDestinations(patient.ports, project),
  ]);
  return parts.flat();
}
