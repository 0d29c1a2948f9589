import type { Finding } from './findings.js';

export interface Exception {
  readonly rule: RegExp;
  readonly place: RegExp;
  readonly reason: string;
}

const wildcard = (resource: string): RegExp => new RegExp(`^AwsSolutions-IAM5\\[Resource::${resource}\\]$`);
const policyOf = (functions: string): RegExp =>
  new RegExp(`^Muster/Muster/(${functions})/Role/DefaultPolicy/`);
const AGENTS = 'Planner|Research|Analysis|Code|Validator|Reviewer|Publisher';
const BUCKET = '<MusterStorageBucket\\w+\\.Arn>';

/** `test/aws/grants.test.ts` pins the actions that are allowed on `*`, which a finding's id does not tell. */
export const EXCEPTIONS: readonly Exception[] = [
  {
    rule: /^W3005$/,
    place: /^Muster\w+Function\w{8}$/,
    reason: 'CDK makes every function depend on its role, though it also refers to it.',
  },
  {
    rule: /^AwsSolutions-L1$/,
    place: /\/Function\/Resource$/,
    reason:
      'Node 24 is the newest runtime that the bundles are tested on, and Python 3.13 has the most wheels.',
  },
  {
    rule: /^AwsSolutions-APIG4$/,
    place: /\/Gateway\/HttpApi\/DefaultRoute\//,
    reason: 'The function checks the key, with the same code as the local server.',
  },
  {
    rule: /^AwsSolutions-S1$/,
    place: /\/Storage\/(Bucket|Unrelayed)\//,
    reason:
      'Access logs would copy presigned URLs to another bucket, and add a line to every step of a task.',
  },
  {
    rule: /^AwsSolutions-SMG4$/,
    place: /\/Secrets\/(AdminKey|Integrations|ModelKeys|Registries)\//,
    reason:
      "Others issue the model keys and the tokens of registries and integrations, and the admin key is in its users' profiles. All are changed by hand.",
  },
  {
    rule: /^AwsSolutions-VPC7$/,
    place: /\/Sandbox\/Vpc\//,
    reason: "The only route is to S3, and flow logs leave out the one other way, Amazon's DNS resolver.",
  },
  {
    rule: wildcard('\\*'),
    place: policyOf(AGENTS),
    reason: "X-Ray's actions have no resource.",
  },
  {
    rule: wildcard('\\*'),
    place: policyOf('Api|Sweeper'),
    reason: 'lambda:GetAccountSettings and lambda:ListEventSourceMappings have no resource.',
  },
  {
    rule: wildcard('\\*'),
    place: policyOf('Relay'),
    reason: 'dynamodb:ListStreams has no resource.',
  },
  {
    rule: wildcard('\\*'),
    place: policyOf('Sandbox/Runner'),
    reason: 'Lambda needs the network interface actions to join a VPC. They are denied to the code itself.',
  },
  {
    rule: wildcard(`${BUCKET}/blobs/\\*`),
    place: policyOf(
      `${AGENTS}|Api|Orchestrator|Relay|Sweeper|Janitor|Learner|Scheduler|Courier|Progress|DeadLetters`,
    ),
    reason: 'Blobs are named by their hash.',
  },
  {
    rule: wildcard(`${BUCKET}/trash/\\*`),
    place: policyOf('Janitor'),
    reason: 'A blob keeps its name in the trash.',
  },
  {
    rule: wildcard(`${BUCKET}/(sandbox|layers)/\\*`),
    place: policyOf('Code|Validator'),
    reason: 'Each order and each layer has a name of its own.',
  },
  {
    rule: wildcard('<MusterStorageUnrelayed\\w+\\.Arn>/\\*'),
    place: policyOf('Relay'),
    reason: 'Lambda chooses the key of a batch that it sets aside.',
  },
  {
    rule: wildcard('arn:<AWS::Partition>:bedrock:\\*:[^*]+'),
    place: policyOf(AGENTS),
    reason: 'One model, in whichever region its profile or BEDROCK_BASE_URL leads to.',
  },
];

export function covers({ rule, place }: Exception, finding: Finding): boolean {
  return rule.test(finding.rule) && place.test(finding.place);
}
