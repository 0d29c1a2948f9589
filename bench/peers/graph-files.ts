/** Graphs of real workflows, read from files. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { criticalPathMs, step, type Workload } from './workloads.ts';

const SCALED_CRITICAL_PATH_MS = 3_000;

const graphSchema = z.object({
  subtasks: z
    .array(
      z.object({
        id: z.string().regex(/^\w+$/),
        depends_on: z.array(z.string()),
        seconds: z.number().nonnegative(),
      }),
    )
    .refine((all) => all.some(({ seconds }) => seconds > 0), 'Some subtask must take time.')
    .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, 'Ids must differ.')
    .refine(
      (all) =>
        all.every(({ depends_on }, index) =>
          depends_on.every((parent) => all.slice(0, index).some(({ id }) => id === parent)),
        ),
      'A subtask must come after those that it depends on.',
    ),
});

function readGraph(path: string): Workload {
  let subtasks;
  try {
    ({ subtasks } = graphSchema.parse(JSON.parse(readFileSync(path, 'utf8'))));
  } catch (cause) {
    const problem = cause instanceof z.ZodError ? z.prettifyError(cause) : String(cause);
    throw new Error(`${path} is not a graph: ${problem}`, { cause });
  }
  const measured = subtasks.map(({ id, depends_on, seconds }) => step(id, depends_on, seconds * 1_000));
  const scale = SCALED_CRITICAL_PATH_MS / criticalPathMs(measured);
  const steps = measured.map((each) => ({ ...each, delayMs: Math.round(each.delayMs * scale) }));
  return { name: basename(path, '.json'), steps, tasks: 1 };
}

/** Each JSON file of the folder, with its times scaled so that the critical path takes three seconds. */
export function readGraphs(folder: string): Workload[] {
  const files = readdirSync(folder).filter((name) => name.endsWith('.json'));
  if (files.length === 0) throw new Error(`${folder} has no .json file.`);
  return files.sort().map((name) => readGraph(join(folder, name)));
}
