/** The job of a `publish` subtask. It calls no model. */
import { z } from 'zod';
import type { AgentContext } from '../agents/context.js';
import { identityOf } from '../domain/target.js';
import { describeProblems, MusterError } from '../errors.js';
import { Halt } from '../execution/execution.js';
import type { JobResult } from '../execution/jobs/job.js';
import { derivedId } from '../hash.js';
import { AdapterError, faultIn, withRemedy } from './errors.js';
import { problemsUnder, type Integrations } from './integrations.js';
import { releasedBy } from './publication.js';
import { Steps } from './steps.js';

/** Past either, the subtask fails, so that a person hears of it. A retry goes on from the last step. */
const MAX_PAUSES = 100;
const MAX_PAUSE_MS = 2 * 3_600_000;

/** It is shown as a link, so no other scheme will do. */
const resultSchema = z.object({ url: z.url({ protocol: /^https?$/ }).max(2_000) });

/** Tells of each request that was not a read, and was answered. Even an error, such as a 409, may hide an effect. */
function noting(send: typeof fetch, note: () => void): typeof fetch {
  return async (input, init) => {
    const method = init?.method ?? (input instanceof Request ? input.method : 'GET');
    const response = await send(input, init);
    if (!/^(GET|HEAD)$/i.test(method)) note();
    return response;
  };
}

function endingOf(error: unknown, to: string, { execution, storage }: AgentContext): unknown {
  const fault = faultIn(error);
  if (!fault) return error;
  const message = `Publishing to "${to}" failed. ${withRemedy(fault)}`;
  if (!('untilMs' in fault)) return new MusterError('agent_failed', message, { retryable: fault.retryable });
  return execution.deferrals < MAX_PAUSES && fault.untilMs - storage.clock.now() <= MAX_PAUSE_MS
    ? new Halt({ kind: 'deferred', reason: fault.message, until_ms: fault.untilMs })
    : new MusterError('agent_failed', `${message} Retry it later, and it goes on from where it stopped.`);
}

export async function publish(integrations: Integrations, context: AgentContext): Promise<JobResult> {
  const { execution, storage } = context;
  const { task, dispatch, signal } = execution;
  if (!dispatch.publication || dispatch.learning?.practice)
    throw new MusterError('agent_failed', 'The task has released nothing that may be published.');
  const { target } = dispatch.publication;
  const released = await releasedBy(context, dispatch.publication);
  const key = derivedId(task.project, task.task_id, identityOf(target), released.manifest.files_sha256);
  const { step, noteEffect } = new Steps(storage.records, execution, key);

  const url = await integrations
    .use(
      task.project,
      target.to,
      { signal, onDoubt: noteEffect },
      async ({ adapter, connection, redact }) => {
        const { publisher } = adapter;
        if (!publisher) throw new AdapterError(`The ${adapter.kind} adapter publishes nothing.`);
        const { data: options, error } = publisher.options.safeParse(target.options);
        if (error) throw new AdapterError(describeProblems(problemsUnder('options', error)));
        const watched = { ...connection, fetch: noting(connection.fetch, noteEffect) };
        // As a step, it is not run again once it has ended: after a lost report, say, or a rollback to the package.
        return step('', async () => {
          const result = resultSchema.safeParse(
            await publisher.publish(watched, { ...released, key, options, step }),
          );
          return result.success ? redact(new URL(result.data.url).href) : null;
        });
      },
    )
    .catch((error: unknown) => {
      throw endingOf(error, target.to, context);
    });
  return { output: url ?? `Published to ${target.to}.`, published: { url } };
}
