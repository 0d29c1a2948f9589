/** `npm run check:surface` and `npm run record:surface`. See docs/compatibility.md. */
import { parseArgs } from 'node:util';
import { createProgram } from '../../clients/cli/program.js';
import type { Host } from '../../clients/cli/host.js';
import { ROUTES } from '../../shared/api/routes/index.js';
import { openApiDocument } from '../../shared/api/openapi.js';
import { builtInSurface } from './built-ins.js';
import { commandSurface } from './commands.js';
import { httpSurface } from './http.js';
import { reconcile } from './record.js';
import { resourceSurface } from './resources.js';
import { editorSurface, eventSurface, formatSurface, settingSurface } from './schemas.js';
import { typeSurface } from './types.js';

const FOLDER = 'test/compatibility/surface';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { 'accept-breaks': { type: 'boolean' } },
});
const recording = values['accept-breaks'] ? 'record-breaks' : 'record';

const parts = {
  http: httpSurface(openApiDocument(ROUTES, { signedUrls: true, metrics: true })),
  ...typeSurface({
    sdk: 'clients/sdk/index.ts',
    cdk: 'lib/index.ts',
    adapter: 'shared/integrations/adapter.ts',
  }),
  // No command is run, so none needs a host.
  commands: commandSurface(createProgram({} as Host, () => undefined)),
  settings: settingSurface(),
  events: eventSurface(),
  editor: editorSurface(),
  formats: formatSurface(),
  'built-ins': await builtInSurface(),
  resources: resourceSurface(),
};

const { ok, report } = reconcile(FOLDER, parts, positionals[0] === 'record' ? recording : 'check');
console.log(report);
process.exitCode = ok ? 0 : 1;
