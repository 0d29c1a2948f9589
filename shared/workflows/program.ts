/** Gathers a workflow and all those within it, so that a task holds one unchanging copy of them. */
import type { Fault } from '../definitions/document.js';
import type { Found } from '../definitions/read.js';
import { quoted } from '../definitions/suggest.js';
import { describeProblems, MusterError, problemsOf } from '../errors.js';
import { compileWorkflow } from './compile.js';
import type { Program } from './frame.js';
import { nameProblems } from './inputs.js';
import { allSteps, WORKFLOW_LIMITS, type Workflow, type WrittenStep } from './schema.js';

/** Resolves to undefined if there is no such workflow or version. */
export type Finder = (reference: string) => Promise<Workflow | undefined>;

const MAX_FAULTS = 10;

const compiled = new WeakMap<object, Workflow>();

/** For a version that was checked when it was stored. */
export function workflowOf({ name, content }: Pick<Found, 'name' | 'content'>): Workflow {
  const known = compiled.get(content);
  if (known) return known;
  const result = compileWorkflow(content.fields);
  if ('faults' in result) {
    const problems = describeProblems(problemsOf({ issues: result.faults }));
    throw new MusterError(
      'wrong_state',
      `The workflow "${name}" must be mended and saved again: ${problems}`,
    );
  }
  compiled.set(content, result.workflow);
  return result.workflow;
}

/** A fault is at the root's own step, however deep within that it lies. */
export async function link(
  root: string,
  workflow: Workflow,
  find: Finder,
): Promise<{ program: Program; faults: Fault[] }> {
  const program = new Map([[root, workflow]]);
  /** The greatest depth at which each has been found sound, so that a much-used one is not walked again. */
  const cleared = new Map<string, number>();

  async function problemOf(
    { workflow: reference, inputs = {} }: WrittenStep,
    trail: string[],
  ): Promise<string | undefined> {
    if (reference === undefined) return undefined;
    const chain = [...trail, reference];
    const way = chain.join(' -> ');
    if (trail.includes(reference)) return `makes a cycle (${way}); remove one of these steps, or use repeat`;
    if (chain.length > WORKFLOW_LIMITS.depth)
      return `nests more than ${WORKFLOW_LIMITS.depth} workflows (${way}); flatten them`;
    const nested = program.get(reference) ?? (await find(reference));
    const where = trail.length > 1 ? ` (${way})` : '';
    if (!nested) return `there is no workflow ${quoted(reference)}${where}; check its name, or add it first`;
    if (program.set(reference, nested).size > WORKFLOW_LIMITS.workflows)
      return `uses more than ${WORKFLOW_LIMITS.workflows} workflows in all; use fewer`;
    const unfit = nameProblems(nested, inputs).map(
      ({ field, message }) => `its input ${quoted(field)} ${message}`,
    );
    if (unfit.length > 0) return `does not fit ${quoted(reference)}${where}: ${unfit.slice(0, 5).join('; ')}`;

    if ((cleared.get(reference) ?? 0) >= chain.length) return undefined;
    for (const { step } of allSteps(nested)) {
      const problem = await problemOf(step, chain);
      if (problem) return problem;
    }
    cleared.set(reference, chain.length);
    return undefined;
  }

  const faults: Fault[] = [];
  for (const { step, path } of allSteps(workflow)) {
    const message = await problemOf(step, [root]);
    if (message && faults.push({ path: [...path, 'workflow'], message }) >= MAX_FAULTS) break;
  }
  return { program, faults };
}
