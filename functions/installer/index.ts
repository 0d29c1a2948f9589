import type { MiddyfiedHandler } from '@middy/core';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { fromSecret } from '../../shared/aws/secrets.js';
import { install, lock } from '../../shared/environments/installer.js';
import { lookUp } from '../../shared/environments/latest.js';
import { registriesOf, type Registries } from '../../shared/environments/registries.js';
import { installSettingsSchema } from '../../shared/environments/settings.js';
import { describeProblems, MusterError, problemsOf } from '../../shared/errors.js';
import { parseJson } from '../../shared/json.js';
import { systemClock } from '../../shared/ports/clock.js';
import { encodeFiles, type Reply } from '../../shared/sandbox/remote.js';
import { createHandler } from '../sandbox/handler.js';

function registriesIn(secret: string): Registries {
  const { data, error } = installSettingsSchema.safeParse(parseJson(secret));
  if (data) return registriesOf(data, {});
  const message = `The registries secret must be a JSON object of settings. ${describeProblems(problemsOf(error))}`;
  throw new MusterError('sandbox_unavailable', message);
}

const readRegistries = fromSecret(requiredVariable(VARIABLES.registriesArn), registriesIn, {
  clock: systemClock,
  logger: console,
});

export const handler: MiddyfiedHandler<unknown, Reply> = createHandler(
  async (work, files, machine, signal) => {
    if (work.kind === 'check' || work.kind === 'build')
      throw new MusterError('sandbox_unavailable', 'The installer runs no code.');
    // Installs are rare, and whoever has just mended a token expects it to be used.
    const host = { ...machine, registries: await readRegistries(0) };
    if (work.kind === 'look_up') return { latest: await lookUp(work.packages, host.registries, signal) };
    if (work.kind === 'lock')
      return { produced: encodeFiles(await lock({ ...work.job, files }, host, signal)) };
    await install(work.key, { ...work.job, files }, host, signal);
    return { produced: [] };
  },
);
