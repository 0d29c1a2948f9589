import { setTimeout as sleep } from 'node:timers/promises';
import { InvokeCommand, type InvokeCommandOutput, type LambdaClient } from '@aws-sdk/client-lambda';
import { messageOf, MusterError } from '../errors.js';
import { parseJson } from '../json.js';
import { replySchema, type Invocation, type Reply } from '../sandbox/remote.js';
import { TOO_MUCH_FOR_LAMBDA } from './lambda-sandbox-limits.js';

export interface Target {
  readonly functionName: string;
  readonly tenantId?: string;
}

export type Answer = Exclude<Reply, { refusal: object }>;

/** Failures from before the function starts: throttles, and a VPC function waking after idle weeks. */
const NOT_YET = new Set([
  'EC2ThrottledException',
  'EC2UnexpectedException',
  'ENILimitReachedException',
  'ResourceConflictException',
  'ResourceNotReadyException',
  'SubnetIPAddressLimitReachedException',
  'TooManyRequestsException',
]);
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 10_000;
/** About three minutes in all, which is how long a network interface can take to come back. */
const MAX_ATTEMPTS = 30;
/** Beyond the function's own timeout, whatever the client's is. */
const INVOKE_TIMEOUT_MS = 690_000;

function unavailable(message: string, options: { cause?: unknown; retryable: boolean }): MusterError {
  return new MusterError('sandbox_unavailable', message, options);
}

function isTemporary(error: unknown): boolean {
  const { name = '', $fault } = error as { name?: string; $fault?: string };
  return NOT_YET.has(name) || $fault !== 'client';
}

function notInvoked(functionName: string, cause: unknown): MusterError {
  const message = `The sandbox function ${functionName} could not be invoked: ${messageOf(cause)}`;
  return unavailable(message, { cause, retryable: isTemporary(cause) });
}

async function whenReady<Result>(attempt: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Error && NOT_YET.has(error.name)) || attempts === MAX_ATTEMPTS) throw error;
      const ceilingMs = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (attempts - 1));
      await sleep(ceilingMs * (0.5 + Math.random() / 2), undefined, { signal });
    }
  }
}

export function unreadable(): MusterError {
  return unavailable('The sandbox function gave an unreadable reply. Deploy the stack again.', {
    retryable: false,
  });
}

export function parseReply(text: string): Answer {
  const reply = replySchema.safeParse(parseJson(text)).data;
  if (!reply) throw unreadable();
  if (!('refusal' in reply)) return reply;
  const { code, message, retryable } = reply.refusal;
  throw new MusterError(code, message, { retryable });
}

function replyOf({ FunctionError, Payload }: InvokeCommandOutput): Answer {
  const text = new TextDecoder().decode(Payload);
  // A function that crashed or timed out still answers 200.
  if (!FunctionError) return parseReply(text);
  const remedy = /OutOfMemory|timed ?out/i.test(text) ? ` ${TOO_MUCH_FOR_LAMBDA}` : '';
  throw unavailable(`The sandbox function failed: ${text.slice(0, 500)}${remedy}`, { retryable: true });
}

/** Waits out throttles. A refusal is thrown as the error that it stands for. */
export async function invoke(
  lambda: LambdaClient,
  { functionName, tenantId }: Target,
  payload: Invocation | { layer_url: string },
  abortSignal: AbortSignal,
): Promise<Answer> {
  const input = { FunctionName: functionName, TenantId: tenantId, Payload: JSON.stringify(payload) };
  const options = { abortSignal, requestTimeout: INVOKE_TIMEOUT_MS };
  const output = await whenReady(() => lambda.send(new InvokeCommand(input), options), abortSignal).catch(
    (cause: unknown) => {
      abortSignal.throwIfAborted();
      throw notInvoked(functionName, cause);
    },
  );
  return replyOf(output);
}

/** Invokes the function once, with no files. `lambda` must give up before the API's own time does. */
export async function probeLambdaSandbox(lambda: LambdaClient, functionName: string): Promise<string> {
  const Payload = JSON.stringify({ probe: true } satisfies Invocation);
  let output: InvokeCommandOutput;
  try {
    output = await lambda.send(new InvokeCommand({ FunctionName: functionName, TenantId: 'probe', Payload }));
  } catch (cause) {
    // A full account is no fault of the sandbox. A function that is held to no concurrency at all is down.
    const { name, Reason = '' } = cause as { name?: string; Reason?: string };
    if (name === 'TooManyRequestsException' && !Reason.startsWith('Reserved')) return 'lambda';
    throw notInvoked(functionName, cause);
  }
  const reply = replyOf(output);
  if (!('isolation' in reply)) throw unreadable();
  return reply.isolation;
}
