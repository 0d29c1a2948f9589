/** Stands between the SDK and the emulator, and refuses what AWS would and the emulator does not. */
import type { Platform } from '../platform.js';
import type { Need } from '../iam/authorizer.js';
import type { Credentials, Environment } from '../lambda/environment.js';
import type { HttpReply, HttpRequest } from '../loopback.js';
import { readCall, type Call } from './call.js';
import { leadingKeysOf } from './leading-keys.js';
import { ownServices } from './own-services.js';
import { flawOf, matchesChecksum } from './presigned.js';
import { refusal } from './refusal.js';
import { excessOf } from './sizes.js';

const PRESIGNING_PARAMETER = /^X-Amz-/;

export class CheckingProxy {
  readonly #ownServices: ReturnType<typeof ownServices>;
  readonly #polled: ReadonlySet<string>;

  /** `operator` is the person who deployed the stack, and may do anything. */
  constructor(
    private readonly platform: Platform,
    private readonly operator: Credentials,
  ) {
    const { stack, lambda } = platform;
    this.#ownServices = ownServices(stack, lambda);
    const mappings = stack.ofType('Lambda::EventSourceMapping');
    this.#polled = new Set(mappings.map(({ properties }) => properties.EventSourceArn));
  }

  /** `endpointPolicy` is given for a request from inside a VPC. */
  async handle(request: HttpRequest, endpointPolicy?: object): Promise<HttpReply> {
    const { lambda, disturbances } = this.platform;
    const presigned = request.url.searchParams.get('X-Amz-Credential');
    const scope = presigned ?? /Credential=([^,]+)/.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const [accessKeyId = '', , , service = 's3'] = scope.split('/');
    if (accessKeyId === this.operator.accessKeyId)
      return this.#perform(readCall(service, request), request, []);

    const caller = lambda.holderOf(accessKeyId);
    if (!caller) return refusal(service, 403, 'AccessDenied', 'The request has no known credentials.');
    if (endpointPolicy && service !== 's3') throw new Error(`${caller.fn.label} has no route to ${service}.`);
    if (presigned) {
      const flaw = await flawOf(request, caller.credentials, Date.now() + disturbances.s3ClockAheadMs);
      if (flaw) return refusal(service, 403, flaw, 'The presigned URL is not valid.');
      if (!matchesChecksum(request))
        return refusal(service, 400, 'BadDigest', 'The body has another checksum.');
    }

    const call = readCall(service, request);
    const reply =
      (await this.#objection(caller, call, endpointPolicy)) ??
      (await this.#perform(call, request, caller.chain));
    this.platform.meter.call(caller.fn, call, reply);
    this.platform.observer.note(
      caller.fn.label,
      `${call.operation} ${reply.status} ${this.#subjectOf(call)}`,
    );
    return reply.status === 404 && service === 's3' ? this.#hideAbsence(caller, call, reply) : reply;
  }

  async #objection({ fn }: Environment, call: Call, endpointPolicy?: object): Promise<HttpReply | undefined> {
    const { iam, stack, observer, disturbances } = this.platform;
    const object = (status: number, code: string, message: string) => {
      observer.fault(stack.describe(message));
      return refusal(call.service, status, code, message);
    };

    for (const { action, resource, context } of call.needs) {
      const keys = call.service === 'dynamodb' && {
        'dynamodb:LeadingKeys': leadingKeysOf(call, stack.get(resource)),
      };
      const need: Need = {
        action,
        resource,
        context: { ...context, ...keys, 'lambda:SourceFunctionArn': fn.arn },
      };
      if (!(await iam.allows(fn.role, need, endpointPolicy))) {
        const code = call.service === 's3' ? 'AccessDenied' : 'AccessDeniedException';
        const way = endpointPolicy ? ' through the VPC endpoint' : '';
        return object(403, code, `${fn.label} was denied ${action} on ${resource}${way}`);
      }
      if (action === 'sqs:SendMessage' && !this.#polled.has(resource)) {
        observer.fault(
          stack.describe(`${fn.label} sent to ${resource} but no event source mapping reads it.`),
        );
      }
    }
    const excess = excessOf(call);
    if (excess)
      return object(400, 'ValidationException', `${fn.label} called ${call.operation} with ${excess}.`);

    const { refusedText } = disturbances;
    return refusedText && call.operation === 'PutItem' && JSON.stringify(call.input).includes(refusedText)
      ? refusal(call.service, 400, 'ValidationException', 'The store refused the write.')
      : undefined;
  }

  async #perform(
    call: Call,
    { method, url, headers, body }: HttpRequest,
    chain: readonly string[],
  ): Promise<HttpReply> {
    if (call.service === 'sns') return this.platform.sns.answer(call.operation, call.input);
    const answer = this.#ownServices[call.operation];
    if (answer) return answer(call.input, chain);

    const query = url.search
      .slice(1)
      .split('&')
      .filter((pair) => !PRESIGNING_PARAMETER.test(pair));
    const path = `${url.pathname}?${query.join('&')}`;
    // Recorded first, since a poller may have the message before its sender has the reply.
    this.platform.chains.record(call, chain);
    const isCutShort = this.platform.disturbances.isHurried && call.input.DelaySeconds > 1;
    const sent = isCutShort ? JSON.stringify({ ...call.input, DelaySeconds: 1 }) : body;
    return this.platform.emulator.send(call.service, { method, path, headers, body: sent });
  }

  /** S3 admits that a key is missing only to those who may list the bucket. */
  async #hideAbsence({ fn }: Environment, { input }: Call, reply: HttpReply): Promise<HttpReply> {
    const { iam, stack, observer } = this.platform;
    const need = { action: 's3:ListBucket', resource: `arn:aws:s3:::${input.Bucket}` };
    if (await iam.allows(fn.role, need)) return reply;
    observer.fault(
      stack.describe(`${fn.label} needs s3:ListBucket on ${need.resource} to see that a key is missing.`),
    );
    return refusal('s3', 403, 'AccessDenied', 'Access Denied');
  }

  #subjectOf({ input, needs }: Call): string {
    const key = Object.values<any>(input.Item ?? input.Key ?? {}).slice(0, 2);
    const item = typeof input.Key === 'string' ? [] : key.map(({ S, N }) => S ?? N);
    return [this.platform.stack.describe(needs[0]?.resource ?? ''), ...item].join(' ');
  }
}
