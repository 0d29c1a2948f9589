/** Finds a Muster deployment among a CloudFormation stack's outputs. */
import { DescribeStacksCommand, type CloudFormationClient, type Stack } from '@aws-sdk/client-cloudformation';
import { MusterError } from '../errors.js';

export interface StackName {
  readonly name: string;
  /** Picks one of several deployments in the stack, by the prefix of its outputs. */
  readonly construct?: string | undefined;
}

export interface Outputs {
  readonly prefix: string;
  readonly url: string;
  readonly adminKeyArn: string;
  readonly modelKeysArn: string;
  /** A stack that makes its outputs itself may lack it. */
  readonly integrationsArn: string | undefined;
}

/** CDK names a nested output by its construct's path, its own id, and a hash of both. */
const OUTPUT_KEY =
  /^(?<prefix>.*)(?<id>Url|AdminKeySecret|ModelKeysSecret|IntegrationsSecret)([0-9A-F]{8})?$/;

export async function findOutputs(
  client: CloudFormationClient,
  { name, construct }: StackName,
  region: string,
): Promise<Outputs> {
  const stack = await describeStack(client, name);
  if (!stack) {
    const others = await stacksWithMuster(client);
    const remedy =
      others.length > 0
        ? `Give --stack with one of: ${others.join(', ')}`
        : 'Run "npx cdk deploy" first, or check --stage, --stack, --region and --aws-profile.';
    throw new MusterError('not_found', `There is no stack ${name} in ${region}. ${remedy}`);
  }

  const all = deploymentsIn(stack);
  if (all.length === 0) throw new MusterError('wrong_state', `The stack ${name} ${whyEmpty(stack)}`);
  // A prefix is the construct's path without its punctuation.
  const wanted = construct?.replace(/[^A-Za-z0-9]/g, '');
  const [chosen, ...rest] = all.filter(({ prefix }) => wanted === undefined || prefix === wanted);
  if (chosen && rest.length === 0) return chosen;

  const problem = chosen ? 'holds several deployments' : `has no deployment ${wanted ?? ''}`;
  const prefixes = all.map(({ prefix }) => prefix || '""').join(', ');
  throw new MusterError(
    'invalid_input',
    `The stack ${name} ${problem}. Give --construct with one of: ${prefixes}`,
  );
}

async function describeStack(client: CloudFormationClient, name: string): Promise<Stack | undefined> {
  try {
    return (await client.send(new DescribeStacksCommand({ StackName: name }))).Stacks?.[0];
  } catch (error) {
    // CloudFormation has no code of its own for this.
    if (error instanceof Error && error.message.includes('does not exist')) return undefined;
    throw error;
  }
}

/** Only a hint, so one page will do, and so will none if listing is not allowed. */
async function stacksWithMuster(client: CloudFormationClient): Promise<string[]> {
  const page = await client.send(new DescribeStacksCommand({})).catch(() => undefined);
  return (page?.Stacks ?? []).flatMap((stack) => (deploymentsIn(stack)[0] && stack.StackName) ?? []);
}

/** All three outputs must share a prefix: the admin key is sent to the URL, so another construct's will not do. */
function deploymentsIn({ Outputs: outputs = [] }: Stack): Outputs[] {
  const byPrefix = new Map<string, Record<string, string | undefined>>();
  for (const { OutputKey = '', OutputValue } of outputs) {
    const { prefix = '', id } = OUTPUT_KEY.exec(OutputKey)?.groups ?? {};
    if (id) byPrefix.set(prefix, { ...byPrefix.get(prefix), [id]: OutputValue });
  }
  return [...byPrefix].flatMap(
    ([prefix, { Url: url, AdminKeySecret, ModelKeysSecret, IntegrationsSecret }]) =>
      url && AdminKeySecret && ModelKeysSecret
        ? {
            prefix,
            url,
            adminKeyArn: AdminKeySecret,
            modelKeysArn: ModelKeysSecret,
            integrationsArn: IntegrationsSecret,
          }
        : [],
  );
}

function whyEmpty({ StackStatus }: Stack): string {
  const status: string = StackStatus ?? '';
  if (/^(CREATE_FAILED|ROLLBACK|DELETE)/.test(status)) {
    return `is not deployed (${status}). See its events in CloudFormation, and run "npx cdk deploy" again.`;
  }
  if (status.endsWith('_IN_PROGRESS')) {
    return `is still being deployed (${status}). Try again when "npx cdk deploy" has finished.`;
  }
  return 'lacks the outputs Url, AdminKeySecret and ModelKeysSecret. Add them to it, or check --stack.';
}
