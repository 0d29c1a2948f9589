/** Decides each request as IAM would, from the template's policies, and remembers which grants were needed. */
import { pathToFileURL } from 'node:url';
import { ACCOUNT } from '../stack/account.js';
import { expectValue } from '../stack/resource-types.js';
import type { Resource, Stack } from '../stack/stack.js';

/** A condition on any other key would be judged as if the key were absent, and might pass wrongly. */
const CONDITION_KEYS = [
  'aws:ResourceAccount',
  'aws:SecureTransport',
  'aws:SourceArn',
  'dynamodb:LeadingKeys',
  'sns:Protocol',
  'lambda:SourceFunctionArn',
  's3:prefix',
  's3:ResourceAccount',
];

export interface Need {
  readonly action: string;
  readonly resource: string;
  readonly context?: Readonly<Record<string, string | string[]>>;
}

/** One action on one resource, as a statement of a role's policy allows it. Either may hold wildcards. */
export interface Grant {
  readonly role: string;
  readonly action: string;
  readonly resource: string;
}

export function matches(pattern: string, text: string): boolean {
  const parts = pattern.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`).test(text);
}

function checked(policy: any): any {
  const keys = policy.Statement.flatMap(({ Condition = {} }: any) =>
    Object.values<object>(Condition).flatMap(Object.keys),
  );
  for (const key of keys) expectValue('a condition key', key, ...CONDITION_KEYS);
  return policy;
}

function grantsIn(role: Resource, policy: any): Grant[] {
  return policy.Statement.filter(({ Effect }: any) => Effect === 'Allow').flatMap(
    ({ Action, Resource }: any) =>
      [Action]
        .flat()
        .flatMap((action) => [Resource].flat().map((resource) => ({ role: role.label, action, resource }))),
  );
}

export class Authorizer {
  readonly #policies = new Map<Resource, { name: string; policy: any }[]>();
  readonly #resourcePolicies = new Map<string, unknown>();
  readonly #unused = new Set<Grant>();
  readonly #decisions = new Map<string, Promise<boolean>>();

  private constructor(
    private readonly stack: Stack,
    private readonly simulate: (simulation: object, options: object) => Promise<any>,
  ) {
    for (const { label: name, properties } of stack.ofType('IAM::Policy')) {
      const policy = checked(properties.PolicyDocument);
      for (const role of properties.Roles.map((roleName: string) => stack.get(roleName))) {
        this.#policies.set(role, [...(this.#policies.get(role) ?? []), { name, policy }]);
        for (const grant of grantsIn(role, policy)) this.#unused.add(grant);
      }
    }
    for (const { properties } of ['S3::BucketPolicy', 'SQS::QueuePolicy'].flatMap((type) =>
      stack.ofType(type),
    )) {
      for (const address of properties.Queues ?? [properties.Bucket]) {
        this.#resourcePolicies.set(stack.get(address).attributes.Arn!, checked(properties.PolicyDocument));
      }
    }
  }

  static async load(stack: Stack, simulatorPath: string): Promise<Authorizer> {
    const { runSimulation } = await import(pathToFileURL(simulatorPath).href);
    return new Authorizer(stack, runSimulation);
  }

  get unusedGrants(): Grant[] {
    return [...this.#unused].map((grant) => ({ ...grant, resource: this.stack.describe(grant.resource) }));
  }

  allows(role: Resource, need: Need, endpointPolicy?: object): Promise<boolean> {
    const key = JSON.stringify([role.name, need, endpointPolicy]);
    if (!this.#decisions.has(key)) this.#decisions.set(key, this.#decide(role, need, endpointPolicy));
    return this.#decisions.get(key)!;
  }

  /** For what Lambda itself does with a function's role, such as polling a queue or writing the log. */
  async demand(role: Resource, actions: readonly string[], resource: string): Promise<void> {
    for (const action of actions) {
      if (await this.allows(role, { action, resource })) continue;
      throw new Error(
        `Lambda needs ${action} on ${this.stack.describe(resource)}, which ${role.label} lacks.`,
      );
    }
  }

  /** Whether a function's own policy lets a service invoke it. */
  letsInvoke(functionArn: string, principal: string, sourceArn: string): boolean {
    return this.stack.ofType('Lambda::Permission').some(({ properties }) => {
      const { Action, FunctionName, Principal, SourceArn = '*' } = properties;
      return (
        Action === 'lambda:InvokeFunction' &&
        this.stack.get(FunctionName).attributes.Arn === functionArn &&
        Principal === principal &&
        matches(SourceArn, sourceArn)
      );
    });
  }

  /** Whether a queue's own policy lets a service send to it for this source, and for no other. */
  letsSend(queueArn: string, principal: string, sourceArn: string): boolean {
    const { Statement = [] } = (this.#resourcePolicies.get(queueArn) ?? {}) as { Statement?: any[] };
    return Statement.some(
      ({ Effect, Action, Principal, Resource, Condition }) =>
        Effect === 'Allow' &&
        [Action].flat().includes('sqs:SendMessage') &&
        Principal.Service === principal &&
        Resource === queueArn &&
        Condition?.ArnEquals?.['aws:SourceArn'] === sourceArn,
    );
  }

  async #decide(
    role: Resource,
    { action, resource, context }: Need,
    endpointPolicy?: object,
  ): Promise<boolean> {
    const contextVariables = {
      'aws:SecureTransport': 'true',
      'aws:ResourceAccount': ACCOUNT,
      's3:ResourceAccount': ACCOUNT,
      ...context,
    };
    const simulation = {
      request: {
        principal: role.attributes.Arn,
        action,
        resource: { resource, accountId: ACCOUNT },
        contextVariables,
      },
      identityPolicies: this.#policies.get(role) ?? [],
      resourcePolicy: this.#resourcePolicies.get(resource.split('/')[0]!),
      vpcEndpointPolicies: endpointPolicy && [{ name: 'endpoint', policy: checked(endpointPolicy) }],
      serviceControlPolicies: [],
      resourceControlPolicies: [],
    };
    const { errors, overallResult } = await this.simulate(simulation, {});
    if (errors) throw new Error(`IAM cannot judge ${action} on ${resource}: ${JSON.stringify(errors)}`);
    if (overallResult !== 'Allowed') return false;

    for (const grant of this.#unused) {
      const isUsed =
        grant.role === role.label && matches(grant.action, action) && matches(grant.resource, resource);
      if (isUsed) this.#unused.delete(grant);
    }
    return true;
  }
}
