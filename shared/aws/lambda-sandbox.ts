import type { LambdaClient } from '@aws-sdk/client-lambda';
import type { S3Client } from '@aws-sdk/client-s3';
import { createRunner, type Workshop } from '../environments/runner.js';
import { MusterError } from '../errors.js';
import { derivedId } from '../hash.js';
import type { CheckRequest, CheckRunner, FileContent, LockRequest } from '../ports/checks.js';
import { limitsOf } from '../sandbox/limits.js';
import { decodeFiles, type Work } from '../sandbox/remote.js';
import { PYTHON_FUNCTION } from '../topology.js';
import { invoke, parseReply, unreadable, type Answer, type Target } from './lambda-sandbox-invoke.js';
import { LAMBDA_SANDBOX } from './lambda-sandbox-limits.js';
import { SandboxStore } from './lambda-sandbox-store.js';

export interface LambdaSandboxOptions {
  readonly functions: {
    readonly sandbox: string;
    readonly installer: string;
    readonly python: string;
    readonly ofImage: (image: string) => string | undefined;
  };
  readonly bucket: string;
  readonly lambda: LambdaClient;
  readonly s3: S3Client;
}

function sandboxFor(image: string | undefined, { functions }: LambdaSandboxOptions): string {
  const name = image === undefined ? functions.sandbox : functions.ofImage(image);
  if (name !== undefined) return name;
  const message = `This deployment has no sandbox for the image ${image ?? ''}. Add it to the stack's sandboxImages, and deploy.`;
  throw new MusterError('sandbox_unavailable', message);
}

function workshopFor(request: CheckRequest | LockRequest, options: LambdaSandboxOptions): Workshop {
  const { functions, bucket, lambda, s3 } = options;
  const { task, environment } = request;
  // Refused here, before anything is installed for it.
  limitsOf(LAMBDA_SANDBOX, environment, 'check' in request ? request.check.timeout_seconds : undefined);
  const sandbox = sandboxFor(environment?.image, options);
  const installer = { functionName: functions.installer };
  const store = new SandboxStore(s3, bucket, task.project);

  async function send(
    to: Target,
    work: Work,
    files: readonly FileContent[],
    makes: readonly string[],
    signal: AbortSignal,
  ): Promise<Answer> {
    const order = await store.place(work, files, makes, signal);
    const answer = await invoke(lambda, to, { order_url: order.url }, signal);
    return 'is_stored' in answer ? parseReply(await order.readReply(signal)) : answer;
  }

  return {
    async runtime(language, signal) {
      // The caller runs on the same runtime and architecture as the sandbox.
      if (language === 'node') return { id: derivedId(process.versions.modules, process.arch), layers: [] };
      const id = derivedId(PYTHON_FUNCTION.runtime, process.arch);
      if (!(await store.hasLayer(id)))
        await invoke(
          lambda,
          { functionName: functions.python },
          { layer_url: await store.urlToWriteLayer(id) },
          signal,
        );
      return { id, layers: [id] };
    },
    has: (key) => store.hasLayer(key),
    async install(key, { files, ...job }, signal) {
      await send(installer, { kind: 'install', key, job }, files, [key], signal);
    },
    async lock({ files, ...job }, signal) {
      const answer = await send(installer, { kind: 'lock', job }, files, [], signal);
      if (!('produced' in answer)) throw unreadable();
      return decodeFiles(answer.produced);
    },
    async lookUp(packages, signal) {
      const answer = await send(installer, { kind: 'look_up', packages }, [], [], signal);
      if (!('latest' in answer)) throw unreadable();
      return answer.latest;
    },
    async build({ files, ...job }, signal) {
      const keys = job.builds.map(({ key }) => key);
      // A tenant of its own, so that nothing which a check left behind can have a hand in a layer.
      const to = { functionName: sandbox, tenantId: derivedId(task.project, ...keys) };
      await send(to, { kind: 'build', job }, files, keys, signal);
    },
    async check({ files, ...job }, signal) {
      // Lambda never gives one tenant an environment that another has used.
      const to = { functionName: sandbox, tenantId: derivedId(task.project, task.task_id) };
      const answer = await send(to, { kind: 'check', job }, files, [], signal);
      if (!('result' in answer)) throw unreadable();
      return { ...answer, produced: decodeFiles(answer.produced) };
    },
  };
}

/**
 * Runs checks in the sandbox function, and installs in the installer. An invocation cannot be recalled:
 * after an abort it runs on, unheard, until it ends or meets its time limit.
 */
export function createLambdaCheckRunner(options: LambdaSandboxOptions): CheckRunner {
  return createRunner((request) => workshopFor(request, options));
}
