import { LambdaClient } from '@aws-sdk/client-lambda';
import { clientConfig } from '../../shared/aws/clients.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { probeLambdaSandbox } from '../../shared/aws/lambda-sandbox-invoke.js';

/** Time for a cold start, and still well within API Gateway's own limit. */
const TIMEOUT_MS = 15_000;

const lambda = new LambdaClient(clientConfig({ timeoutMs: TIMEOUT_MS, maxAttempts: 1 }));

export function probeSandbox(): Promise<string> {
  return probeLambdaSandbox(lambda, requiredVariable(VARIABLES.sandboxFunction));
}
