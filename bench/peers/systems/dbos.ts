import { DBOS } from '@dbos-inc/dbos-sdk';
import { lastSteps, layersOf } from '../workloads.ts';
import { callModel } from './model.ts';
import { prepare, type Setting, type System } from './system.ts';

export interface DbosSettings {
  /** Steps must start in a fixed order: a layer at a time, or all up front, each waiting inside for its inputs. */
  readonly upFront: boolean;
}

export async function open({ workloads, address }: Setting, { upFront }: DbosSettings): Promise<System> {
  const planOf = prepare(workloads, ({ steps }) => ({
    batches: upFront ? [steps] : layersOf(steps),
    last: lastSteps(steps),
  }));

  async function graph(name: string, run: string): Promise<string[]> {
    const { batches, last } = planOf(name);
    const outputs = new Map<string, Promise<string>>();
    const outputsOf = (ids: readonly string[]): Promise<string[]> =>
      Promise.all(ids.flatMap((id) => outputs.get(id) ?? []));
    for (const batch of batches) {
      for (const step of batch) {
        const call = async (): Promise<string> => callModel(run, step, await outputsOf(step.dependsOn));
        outputs.set(step.id, DBOS.runStep(call, { name: step.id }));
      }
      await outputsOf(batch.map(({ id }) => id));
    }
    return outputsOf(last);
  }

  const workflow = DBOS.registerWorkflow(graph, { name: 'graph' });
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: `postgresql://bench@${address}/postgres?sslmode=disable`,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: 'error',
  });
  await DBOS.launch();
  return {
    run: ({ name }, run) => DBOS.withNextWorkflowID(run, () => workflow(name, run)),
    rejoin: (_, run) => DBOS.retrieveWorkflow<string[]>(run).getResult(),
  };
}
