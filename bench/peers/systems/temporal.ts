import { heartbeat } from '@temporalio/activity';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import type { Step } from '../workloads.ts';
import { callModel } from './model.ts';
import type { Setting, System } from './system.ts';
import type { graph } from './temporal-workflow.ts';

export interface TemporalSettings {
  /** Hands work straight to the worker that asked for it, past the task queue. */
  readonly eager?: boolean;
  readonly heartbeatTimeoutMs?: number;
  readonly stickyTimeoutMs?: number;
  readonly workflowTaskTimeoutMs?: number;
}

const HEARTBEAT_MS = 500;
const taskQueue = 'bench';

async function model(run: string, step: Step, inputs: readonly string[]): Promise<string> {
  const timer = setInterval(heartbeat, HEARTBEAT_MS);
  try {
    return await callModel(run, step, inputs);
  } finally {
    clearInterval(timer);
  }
}

export async function open({ address, workflowCode }: Setting, settings: TemporalSettings): Promise<System> {
  const { eager = false, heartbeatTimeoutMs = 10_000, stickyTimeoutMs, workflowTaskTimeoutMs } = settings;
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const connection = await NativeConnection.connect({ address });
  const worker = await Worker.create({
    connection,
    taskQueue,
    workflowBundle: { codePath: workflowCode },
    activities: { model },
    // The default of 100 would split the fan-out into two waves.
    maxConcurrentActivityTaskExecutions: 500,
    ...(eager && { maxEagerActivityReservationsPerWorkflowTask: 200 }),
    ...(stickyTimeoutMs && { stickyQueueScheduleToStartTimeout: stickyTimeoutMs }),
  });
  void worker.run();
  const { workflow } = new Client({ connection });
  return {
    run: ({ steps }, run) =>
      workflow.execute<typeof graph>('graph', {
        taskQueue,
        workflowId: run,
        workflowTaskTimeout: workflowTaskTimeoutMs,
        requestEagerStart: eager,
        args: [steps, heartbeatTimeoutMs],
      }),
    rejoin: (_, run) => workflow.getHandle<typeof graph>(run).result(),
  };
}
