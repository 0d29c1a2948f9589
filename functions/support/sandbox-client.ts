import { LambdaClient } from '@aws-sdk/client-lambda';
import { clientConfig } from '../../shared/aws/clients.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { createLambdaCheckRunner } from '../../shared/aws/lambda-sandbox.js';
import { createS3Client } from '../../shared/aws/s3-blobs.js';
import type { CheckRunner } from '../../shared/ports/checks.js';
import { SANDBOX_FUNCTION } from '../../shared/topology.js';

const COLD_START_SECONDS = 30;

export function connectToSandbox(): CheckRunner {
  const timeoutMs = (SANDBOX_FUNCTION.timeoutSeconds + COLD_START_SECONDS) * 1000;
  return createLambdaCheckRunner({
    functionName: requiredVariable(VARIABLES.sandboxFunction),
    bucket: requiredVariable(VARIABLES.bucket),
    lambda: new LambdaClient(clientConfig({ timeoutMs, maxAttempts: 1 })),
    s3: createS3Client(),
  });
}
