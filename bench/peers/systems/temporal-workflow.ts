/** Runs inside Temporal's sandbox. */
import { proxyActivities, workflowInfo } from '@temporalio/workflow';
import { runAsPromises, type Step } from '../workloads.ts';
import type { callModel } from './model.ts';

export function graph(steps: readonly Step[], heartbeatTimeout: number): Promise<string[]> {
  const { model } = proxyActivities<{ model: typeof callModel }>({
    startToCloseTimeout: '1 minute',
    heartbeatTimeout,
  });
  return runAsPromises(steps, async (step, inputs) => model(workflowInfo().workflowId, step, await inputs));
}
