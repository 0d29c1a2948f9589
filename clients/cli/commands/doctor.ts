import { ok } from '../../../shared/diagnostics/diagnosis.js';
import { readSettings, withConnection, type ClientFlags, type Connection } from '../connection.js';
import { CHECK_ADDRESS, examineDeployment } from '../doctor/deployment.js';
import { examineModels } from '../doctor/models.js';
import { Report } from '../doctor/report.js';
import { examineByTask } from '../doctor/smoke.js';
import { interruption } from '../exit.js';
import type { Host } from '../host.js';
import { withThrowawayServer } from '../throwaway-server.js';

interface DoctorFlags extends ClientFlags {
  readonly smoke?: boolean;
  readonly skipModels?: boolean;
  readonly wait: number;
}

export async function doctor(host: Host, flags: DoctorFlags): Promise<number> {
  const report = new Report(flags.json ?? false);
  const settings = await report.attempt(
    'settings',
    'Correct that in the environment or in .env.',
    readSettings,
  );
  if (!settings) return report.close();
  await report.add({ name: 'settings', ...ok('The environment and .env are valid.') });

  async function runTrials(connection: Connection): Promise<void> {
    // From here on a task may exist, so Ctrl-C must wait until it is cancelled.
    interruption();
    const trial = { connection, report, waitSeconds: flags.wait };
    await examineModels(trial);
    if (flags.smoke) await examineByTask(trial);
  }

  await report.attempt('deployment', CHECK_ADDRESS, () =>
    withConnection(host, flags, 'look', async (connection) => {
      if (!(await examineDeployment(connection, report)) || flags.skipModels) return;
      await (connection.isOnlyForLooking
        ? withThrowawayServer(host, settings, runTrials)
        : runTrials(connection));
    }),
  );
  return report.close();
}
