import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { clientConfig } from '../../shared/aws/clients.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { MusterError } from '../../shared/errors.js';
import { DESK_TIMEOUT_MS, type Question } from '../../shared/integrations/desk.js';

const COLD_START_MS = 3_000;

const lambda = new LambdaClient(clientConfig({ timeoutMs: DESK_TIMEOUT_MS + COLD_START_MS, maxAttempts: 1 }));

function unanswered(cause: unknown): MusterError {
  const message =
    "The publisher's function, which holds the integrations, did not answer. Try again, or read its log.";
  return new MusterError('unavailable', message, { cause, retryable: true });
}

export async function askPublisher(question: Question): Promise<unknown> {
  const FunctionName = requiredVariable(VARIABLES.publisherFunction);
  const { FunctionError, Payload } = await lambda
    .send(new InvokeCommand({ FunctionName, Payload: JSON.stringify(question) }))
    .catch((cause: unknown) => Promise.reject(unanswered(cause)));
  // A function that crashed still answers 200.
  if (FunctionError) throw unanswered(FunctionError);
  return JSON.parse(new TextDecoder().decode(Payload));
}
