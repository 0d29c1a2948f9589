import { join } from 'node:path';
import {
  Annotation,
  DeltaValue,
  END,
  entrypoint,
  START,
  StateGraph,
  StateSchema,
  task,
  type LangGraphRunnableConfig,
} from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { z } from 'zod';
import { lastSteps, runAsPromises, type Step } from '../workloads.ts';
import { callModel } from './model.ts';
import { prepare, type Setting, type System } from './system.ts';

export type LangGraphSettings =
  /** Every output stays in the state, which each checkpoint stores whole, or as a delta. */
  | { readonly api: 'graph'; readonly state: 'merged' | 'delta' }
  /** A task is made once its inputs are ready, or up front in a fixed order, to wait inside for them. */
  | { readonly api: 'functional'; readonly upFront: boolean };

type Outputs = Record<string, string>;

/** With `null` for its input, a thread goes on from its checkpoint. */
type Invoke = (input: { outputs: Outputs } | null, run: string) => Promise<unknown[]>;

const configFor = (run: string) =>
  ({ configurable: { thread_id: run }, durability: 'sync', recursionLimit: 1_000 }) as const;
const runOf = ({ configurable }: LangGraphRunnableConfig): string => String(configurable?.thread_id);

const mergedState = Annotation.Root({
  outputs: Annotation<Outputs>({ reducer: (all, more) => ({ ...all, ...more }), default: () => ({}) }),
});

const deltaState = new StateSchema({
  outputs: new DeltaValue(
    z.record(z.string(), z.string()).default(() => ({})),
    { reducer: (all, writes) => Object.assign({}, all, ...writes) as Outputs },
  ),
});

function asGraph(steps: readonly Step[], checkpointer: SqliteSaver, state: 'merged' | 'delta'): Invoke {
  // Both states have one shape. Nodes are named at run time, which the builder's types cannot follow.
  const schema = (state === 'delta' ? deltaState : mergedState) as typeof mergedState;
  const graph = new StateGraph(schema).addNode<string>([
    ...steps.map((step): [string, typeof mergedState.Node] => [
      step.id,
      async ({ outputs }, config) => {
        const inputs = step.dependsOn.flatMap((id) => outputs[id] ?? []);
        return { outputs: { [step.id]: await callModel(runOf(config), step, inputs) } };
      },
    ]),
  ]);
  for (const { id, dependsOn } of steps) {
    graph.addEdge(dependsOn.length > 1 ? [...dependsOn] : (dependsOn[0] ?? START), id);
  }
  const last = lastSteps(steps);
  for (const id of last) graph.addEdge(id, END);
  const app = graph.compile({ checkpointer });
  return async (input, run) => {
    const { outputs } = await app.invoke(input, configFor(run));
    return last.map((id) => outputs[id]);
  };
}

function asFunction(steps: readonly Step[], checkpointer: SqliteSaver, upFront: boolean): Invoke {
  const model = task('model', callModel);
  const app = entrypoint({ name: 'graph', checkpointer }, (_: unknown, config) =>
    runAsPromises(steps, async (step, inputs) =>
      upFront
        ? task(step.id, async () => callModel(runOf(config), step, await inputs))()
        : model(runOf(config), step, await inputs),
    ),
  );
  return async (input, run) => app.invoke(input, configFor(run));
}

export async function open({ workloads, folder }: Setting, settings: LangGraphSettings): Promise<System> {
  const checkpointer = SqliteSaver.fromConnString(join(folder, 'state.db'));
  // Its first use creates the tables.
  await checkpointer.getTuple({ configurable: { thread_id: 'none' } });
  const appOf = prepare(workloads, ({ steps }) =>
    settings.api === 'graph'
      ? asGraph(steps, checkpointer, settings.state)
      : asFunction(steps, checkpointer, settings.upFront),
  );
  return {
    run: ({ name }, run) => appOf(name)({ outputs: {} }, run),
    rejoin: ({ name }, run) => appOf(name)(null, run),
    isResumedByHand: true,
  };
}
