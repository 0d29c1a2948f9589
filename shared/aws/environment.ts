/** The names on which the stack and its functions agree. */
import { MusterError } from '../errors.js';
import { derivedId } from '../hash.js';
import type { QueueName } from '../topology.js';

/** Environment variables. A function has only those for the resources that it was granted. */
export const VARIABLES = {
  deployment: 'MUSTER_DEPLOYMENT',
  ledgerTable: 'MUSTER_LEDGER_TABLE',
  recordsTable: 'MUSTER_RECORDS_TABLE',
  bucket: 'MUSTER_BUCKET',
  delayQueueUrl: 'MUSTER_DELAY_QUEUE_URL',
  bus: 'MUSTER_BUS',
  courierQueueUrl: 'MUSTER_COURIER_QUEUE_URL',
  mailTopicArn: 'MUSTER_MAIL_TOPIC_ARN',
  apiUrl: 'MUSTER_API_URL',
  sourceQueueUrl: 'MUSTER_SOURCE_QUEUE_URL',
  adminKeyArn: 'MUSTER_ADMIN_KEY_ARN',
  modelKeysArn: 'MUSTER_MODEL_KEYS_ARN',
  integrationSecretsArn: 'MUSTER_INTEGRATION_SECRETS_ARN',
  publisherFunction: 'MUSTER_PUBLISHER_FUNCTION',
  sandboxFunction: 'MUSTER_SANDBOX_FUNCTION',
  installerFunction: 'MUSTER_INSTALLER_FUNCTION',
  pythonFunction: 'MUSTER_PYTHON_FUNCTION',
  registriesArn: 'MUSTER_REGISTRIES_ARN',
  imageFunction: (image: string): string => `MUSTER_IMAGE_${derivedId(image)}`,
  tracing: 'MUSTER_TRACING',
  queueUrl: (queue: QueueName): string => `MUSTER_${queue.toUpperCase()}_QUEUE_URL`,
} as const;

/** Blobs have a prefix of their own, so that no project's name can put them under the sandbox's. */
export const BLOBS_PREFIX = 'blobs/';

/** What the sandbox fetches. Objects here expire after a day. */
export const SANDBOX_PREFIX = 'sandbox/';

/** Installs and builds, by project. They can be made again, so they expire. */
export const LAYERS_PREFIX = 'layers/';

/** Collected blobs wait here for as long as the tables can be restored. */
export const TRASH_PREFIX = 'trash/';

export function missingVariable(name: string): MusterError {
  return new MusterError(
    'bad_settings',
    `${name} is not set, so this function was not given that resource. Grant it in shared/topology.ts.`,
  );
}

export function requiredVariable(name: string): string {
  const value = process.env[name];
  if (!value) throw missingVariable(name);
  return value;
}
