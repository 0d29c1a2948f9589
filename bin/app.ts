/** The CDK app. `--context stage=NAME` makes a further deployment beside the first. */
import { App } from 'aws-cdk-lib';
import { MusterStack } from '../lib/index.js';
import { MusterError } from '../shared/errors.js';
import { readEnvironment } from '../shared/env-file.js';

function stackNameOf(stage: unknown): string {
  if (stage === undefined) return 'Muster';
  if (typeof stage === 'string' && /^[A-Za-z0-9-]{1,32}$/.test(stage)) return `Muster-${stage}`;
  throw new MusterError(
    'bad_settings',
    `Got the stage ${JSON.stringify(stage)}. Use up to 32 letters, digits and hyphens.`,
  );
}

try {
  const app = new App();
  const settings = readEnvironment();
  const alarmEmail = settings.MUSTER_ALARM_EMAIL?.trim() || undefined;
  // With no `env`, the template suits any account and region, and synthesis needs no credentials.
  const { muster } = new MusterStack(app, stackNameOf(app.node.tryGetContext('stage')), {
    settings,
    alarmEmail,
  });
  for (const accepted of settings.MUSTER_ACCEPT_EVENTS?.match(/\S+/g) ?? []) {
    const [source = '', ...projects] = accepted.split(/[=,]/);
    muster.acceptEvents(`Events from ${accepted}`, { source, projects });
  }
} catch (error) {
  if (!(error instanceof MusterError)) throw error;
  console.error(error.message);
  process.exit(1);
}
