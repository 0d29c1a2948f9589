/** The floor: promises, with nothing stored. */
import { runAsPromises } from '../workloads.ts';
import { callModel } from './model.ts';
import type { System } from './system.ts';

export function open(): System {
  return {
    run: ({ steps }, run) => runAsPromises(steps, async (step, inputs) => callModel(run, step, await inputs)),
  };
}
