import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Mastra } from '@mastra/core';
import { createStep, createWorkflow, type AnyWorkflow } from '@mastra/core/workflows';
import { LibSQLStore } from '@mastra/libsql';
import { z } from 'zod';
import { lastSteps, layersOf, type Step, type Workload } from '../workloads.ts';
import { callModel } from './model.ts';
import type { Setting, System } from './system.ts';

export interface MastraSettings {
  /** Default: Mastra's own. */
  readonly storageVersion?: 2;
  readonly recovery?: { readonly workflowScanIntervalMs: number };
}

type StepResults = Record<string, { readonly output?: unknown } | undefined>;

/** What a finished run has, whether it was awaited or read back. With version 2, its steps are fetched. */
interface Finished {
  readonly status: string;
  readonly result?: unknown;
  readonly steps?: StepResults | (() => Promise<StepResults>);
}

const POLL_MS = 250;

/** Workflows are composed with `then` and `parallel`, so a graph becomes one entry for each layer. */
function build({ name, steps }: Workload, { storageVersion }: MastraSettings): AnyWorkflow {
  const stepFor = (step: Step) =>
    createStep({
      id: step.id,
      inputSchema: z.any(),
      outputSchema: z.string(),
      async execute(context) {
        const read = (id: string): Promise<string> => context.getStepResultAsync<string>(id);
        return callModel(context.runId, step, await Promise.all(step.dependsOn.map(read)));
      },
    });
  const schemas = { inputSchema: z.any(), outputSchema: z.any() };
  const workflow: AnyWorkflow = createWorkflow({ id: name, ...schemas, options: { storageVersion } });
  for (const layer of layersOf(steps).map((each) => each.map(stepFor))) {
    if (layer.length === 1 && layer[0]) workflow.then(layer[0]);
    else workflow.parallel(layer);
  }
  return workflow.commit();
}

async function outputsOf(workload: Workload, { status, result, steps }: Finished): Promise<unknown[]> {
  if (status !== 'success') throw new Error(`The run is ${status}.`);
  const last = lastSteps(workload.steps);
  if (last.length === 1) return [result];
  const results = typeof steps === 'function' ? await steps() : steps;
  return last.map((id) => results?.[id]?.output);
}

export async function open({ workloads, folder }: Setting, settings: MastraSettings): Promise<System> {
  const storage = new LibSQLStore({ id: 'bench', url: `file:${join(folder, 'state.db')}` });
  const workflows = Object.fromEntries(workloads.map((each) => [each.name, build(each, settings)]));
  const mastra = new Mastra({ storage, workflows, recovery: settings.recovery, logger: false });
  await storage.init();
  // As Mastra's own server does when it starts.
  await mastra.startWorkers();
  void mastra.restartAllActiveWorkflowRuns();
  return {
    async run(workload, runId) {
      const run = await mastra.getWorkflow(workload.name).createRun({ runId });
      return outputsOf(workload, (await run.start({ inputData: {} })) as Finished);
    },
    async rejoin(workload, runId) {
      for (;;) {
        const run = await mastra.getWorkflow(workload.name).getWorkflowRunById(runId);
        if (run?.status === 'success' || run?.status === 'failed')
          return outputsOf(workload, run as Finished);
        await sleep(POLL_MS);
      }
    },
  };
}
