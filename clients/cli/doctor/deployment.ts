/** The examinations that cost nothing. */
import { failed, ok, warning, type Diagnosis, type Verdict } from '../../../shared/diagnostics/diagnosis.js';
import { MusterClientError } from '../../sdk/index.js';
import type { Connection } from '../connection.js';
import { describeHolder, holderOf, type Holder } from '../holder.js';
import { examineEditorEndpoint } from './editor.js';
import type { Report } from './report.js';

const EXPIRY_NOTICE_MS = 7 * 86_400_000;
const NEW_KEY =
  'Ask an admin to run "muster keys create NAME", and give the key to "muster login --url URL".';
/** With no server there is nothing to consume or to sweep, and that is no fault. */
const NEED_A_SERVER = ['queues', 'sweeper'];

export const CHECK_ADDRESS =
  'Check MUSTER_URL, MUSTER_API_KEY and --data, start "muster serve", or run "muster login" again.';

export function isRefusal(error: unknown, code: MusterClientError['code']): error is MusterClientError {
  return error instanceof MusterClientError && error.code === code;
}

/** Gives false if the deployment could not be examined, so that there is no use in going on. */
export async function examineDeployment(connection: Connection, report: Report): Promise<boolean> {
  const { client, own } = connection;
  const holder = await report.attempt('deployment', CHECK_ADDRESS, () =>
    holderOf(client).catch((error: unknown) => {
      if (isRefusal(error, 'unauthorized')) return error;
      throw error;
    }),
  );
  if (!holder) return false;
  await report.add(
    { name: 'deployment', ...ok(own ? 'No server runs, so this process stands in for one.' : 'It answers.') },
    { name: 'key', ...judgeKey(holder) },
  );
  if (holder instanceof Error) return false;

  const remedyFor = (error: unknown): string =>
    isRefusal(error, 'forbidden') ? NEW_KEY : "Read the server's log, or in AWS the api function's.";
  const page = await report.attempt('diagnostics', remedyFor, () => client.getDiagnostics());
  const applies = ({ name }: Diagnosis): boolean => !own || !NEED_A_SERVER.includes(name);
  await report.add(...(page?.items.filter(applies) ?? []));
  if (page) await examineEditorEndpoint(client, report);
  return page !== undefined;
}

function judgeKey(holder: Holder | Error): Verdict {
  if (holder instanceof Error) {
    const remedy = 'Check MUSTER_API_KEY, which comes before the profile, or run "muster login" again.';
    return failed(holder.message, remedy);
  }
  const detail = `It is accepted as ${describeHolder(holder)}.`;
  const isExpiring = holder.expires_at && Date.parse(holder.expires_at) - Date.now() < EXPIRY_NOTICE_MS;
  return isExpiring ? warning(`${detail} That is within a week.`, NEW_KEY) : ok(detail);
}
