/** A deployment as its owner's AWS credentials see it. The command line uses this; no function does. */
import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { MusterError } from '../errors.js';
import { isIntegrationSecret } from '../integrations/secrets.js';
import { explainAwsFailure } from './account-errors.js';
import { changeKeys, readKeys, readSecret, type KeyChange } from './account-secrets.js';
import { findOutputs, type StackName } from './account-stack.js';
import { clientConfig } from './clients.js';

export interface StackAddress extends StackName {
  /** Default: the one that the AWS settings name. */
  readonly region?: string | undefined;
  /** A profile in `~/.aws`. Default: the SDK's own search for credentials. */
  readonly aws_profile?: string | undefined;
}

export interface DeployedStack {
  /** Finds this stack again, whatever region is the default by then. */
  readonly address: StackAddress;
  readonly url: string;
  readonly readAdminKey: () => Promise<string>;
  readonly listModelKeys: () => Promise<string[]>;
  /** Sets one key or, with no value, removes it. Gives false if it was already so. */
  readonly changeModelKey: (change: KeyChange) => Promise<boolean>;
}

/** A laptop is further from AWS than a function is. */
const TIMEOUT_MS = 15_000;

const ignore = (): void => undefined;
/** The SDK would warn that a profile overrides the keys in the environment, which is what was asked for. */
const SILENT = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** Every failure, here and in the stack's methods, is one `MusterError` that gives its remedy. */
export async function openStack(address: StackAddress): Promise<DeployedStack> {
  // The notice is about future releases of the SDK, and a user of the bundled command cannot act on it.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { aws_profile: profile } = address;
  const config = {
    ...clientConfig({ timeoutMs: TIMEOUT_MS, maxAttempts: 3 }),
    ...(profile && { profile, logger: SILENT }),
  };
  const cloudFormation = new CloudFormationClient({ ...config, region: address.region ?? regionOfCdk() });

  const explained = <Result>(actions: string, work: Promise<Result>): Promise<Result> =>
    work.catch((error: unknown) => {
      throw explainAwsFailure(error, { actions, profile: profile ?? process.env.AWS_PROFILE });
    });
  const describing = 'cloudformation:DescribeStacks';
  const region = await explained(describing, cloudFormation.config.region());
  const outputs = await explained(describing, findOutputs(cloudFormation, address, region));

  const secrets = new SecretsManagerClient({ ...config, region });
  const { url, adminKeyArn, modelKeysArn, integrationsArn } = outputs;
  const reading = 'secretsmanager:GetSecretValue';
  const writing = `${reading}, PutSecretValue and UpdateSecretVersionStage`;
  const namesIn = async (arn: string | undefined): Promise<string[]> =>
    arn ? Object.keys((await explained(`${reading} on ${arn}`, readKeys(secrets, arn))).keys) : [];
  return {
    address: { ...address, region },
    url,
    readAdminKey: async () =>
      (await explained(`${reading} on ${adminKeyArn}`, readSecret(secrets, adminKeyArn))).text.trim(),
    listModelKeys: async () => [...(await namesIn(modelKeysArn)), ...(await namesIn(integrationsArn))],
    async changeModelKey(change) {
      // Every agent's function can read the model keys, so the integrations' secrets are kept apart.
      const arn = isIntegrationSecret(change.name) ? integrationsArn : modelKeysArn;
      if (!arn)
        throw new MusterError(
          'wrong_state',
          `The stack ${address.name} lacks the output IntegrationsSecret. Deploy it again.`,
        );
      return explained(`${writing} on ${arn}`, changeKeys(secrets, arn, change));
    },
  };
}

/** `cdk deploy` honours `AWS_DEFAULT_REGION`, which the SDK ignores. */
function regionOfCdk(): string | undefined {
  return [process.env.AWS_REGION, process.env.AWS_DEFAULT_REGION].find(Boolean);
}
