/** The CDK app. `--context stage=NAME` makes a further deployment beside the first. */
import { App } from 'aws-cdk-lib';
import { MusterStack } from '../lib/muster-stack.js';
import { MusterError } from '../shared/errors.js';
import { readEnvironment } from '../shared/settings.js';

const app = new App();
const stage = app.node.tryGetContext('stage') as string | undefined;

try {
  // With no `env`, the template suits any account and region, and synthesis needs no credentials.
  new MusterStack(app, stage ? `Muster-${stage}` : 'Muster', { settings: readEnvironment() });
} catch (error) {
  if (!(error instanceof MusterError)) throw error;
  console.error(error.message);
  process.exit(1);
}
