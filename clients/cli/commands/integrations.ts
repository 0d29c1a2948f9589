import { MusterError } from '../../../shared/errors.js';
import type { Diagnosis, IntegrationRequest } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import type { Host } from '../host.js';
import { textsIn, valuesIn } from '../input/fields.js';
import { shorten } from '../output/format.js';
import { print, printJson, say } from '../output/terminal.js';
import { report, reportList, withClient } from './report.js';

interface AddFlags extends ClientFlags {
  readonly kind?: string;
  readonly url?: string;
  readonly token?: string;
  readonly auth?: string;
  readonly set?: string[];
  readonly secret?: string[];
}

const describe = ({ status, detail, remedy }: Diagnosis): string =>
  `${status}: ${detail} ${remedy ?? ''}`.trim();

/** The server checks the fields. */
function authOf({ token, auth }: AddFlags): IntegrationRequest['auth'] {
  if (token && auth) throw new MusterError('invalid_input', 'Give either --token or --auth.');
  if (token) return { type: 'bearer', token };
  return auth === undefined ? undefined : (textsIn(auth.split(','), '--auth') as IntegrationRequest['auth']);
}

/** It is kept even if its check fails, since its secret may be stored next. */
export function add(host: Host, flags: AddFlags, name: string): Promise<number> {
  const request: IntegrationRequest = {
    kind: flags.kind ?? name,
    url: flags.url,
    auth: authOf(flags),
    settings: valuesIn(flags.set ?? [], '--set'),
    secrets: textsIn(flags.secret ?? [], '--secret'),
  };
  return withClient(host, flags, async (client) => {
    const integration = await client.putIntegration(name, request);
    const diagnosis = await client.checkIntegration(name);
    if (flags.json) await printJson({ ...integration, check: diagnosis });
    else say(`Saved ${name}. Check ${describe(diagnosis)}`, diagnosis.status === 'ok' ? undefined : 'yellow');
  });
}

export function list(host: Host, flags: ClientFlags): Promise<number> {
  return reportList(host, flags, async (client) => (await client.listIntegrations()).items, {
    headings: ['NAME', 'KIND', 'AUTH', 'URL', 'SETTINGS'],
    rowOf: ({ name, kind, auth, url, settings }) => [
      name,
      kind,
      auth?.type ?? '',
      url ?? '',
      shorten(JSON.stringify(settings), 80),
    ],
    ifEmpty: 'There are no integrations. See: muster integrations add --help',
  });
}

export function check(host: Host, flags: ClientFlags, name: string): Promise<number> {
  return withConnection(host, flags, 'look', async ({ client }) => {
    const diagnosis = await client.checkIntegration(name);
    await (flags.json ? printJson(diagnosis) : print(describe(diagnosis)));
    return diagnosis.status === 'failed' ? EXIT.failed : EXIT.ok;
  });
}

export function remove(host: Host, flags: ClientFlags, name: string): Promise<number> {
  return report(
    host,
    flags,
    (client) => client.deleteIntegration(name),
    () => `Removed ${name}.`,
  );
}
