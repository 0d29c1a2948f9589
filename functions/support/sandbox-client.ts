import { LambdaClient } from '@aws-sdk/client-lambda';
import { clientConfig } from '../../shared/aws/clients.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { createS3Client } from '../../shared/aws/s3-blobs.js';
import type { CheckRunner } from '../../shared/ports/checks.js';
import { SANDBOX_FUNCTION } from '../../shared/topology.js';

const COLD_START_SECONDS = 30;

async function connect(): Promise<CheckRunner> {
  const { createLambdaCheckRunner } = await import('../../shared/aws/lambda-sandbox.js');
  const timeoutMs = (SANDBOX_FUNCTION.timeoutSeconds + COLD_START_SECONDS) * 1000;
  return createLambdaCheckRunner({
    functions: {
      sandbox: requiredVariable(VARIABLES.sandboxFunction),
      installer: requiredVariable(VARIABLES.installerFunction),
      python: requiredVariable(VARIABLES.pythonFunction),
      ofImage: (image) => process.env[VARIABLES.imageFunction(image)],
    },
    bucket: requiredVariable(VARIABLES.bucket),
    lambda: new LambdaClient(clientConfig({ timeoutMs, maxAttempts: 1 })),
    s3: createS3Client(),
  });
}

/** The readers of manifests load at the first check, and not at every cold start. */
export function connectToSandbox(): CheckRunner {
  let connected: Promise<CheckRunner> | undefined;
  return {
    run: async (request, signal) => (await (connected ??= connect())).run(request, signal),
    lock: async (request, signal) => (await (connected ??= connect())).lock(request, signal),
    lookUp: async (request, signal) => (await (connected ??= connect())).lookUp(request, signal),
  };
}
