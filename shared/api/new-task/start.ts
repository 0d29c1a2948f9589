/** Checks how a task is to begin: from a goal, a plan or a workflow. */
import type { WorkflowRun } from '../../domain/flow.js';
import { PathSet } from '../../domain/paths.js';
import { stopProblems, type SubtaskSpec } from '../../domain/plan.js';
import { invalidInput, under, type Problem } from '../../errors.js';
import { preparePlan } from '../../learning/prepare-plan.js';
import type { Setting } from '../../learning/staffing.js';
import type { Workflow } from '../../workflows/schema.js';
import type { ParsedTaskRequest } from '../schemas/task-request.js';
import type { Caller } from '../route.js';

/** How a task begins, whether from a workflow, a plan or only a goal. */
export interface Start {
  readonly goal: string;
  readonly workflow?: WorkflowRun;
  /** Defaults for the request's own. */
  readonly parameters?: Workflow['parameters'];
  readonly publish?: Workflow['publish'];
  /** All the work that may come, for the checks that are made before a task starts. */
  readonly expected: SubtaskSpec[];
  /** Stores what the first subtasks need, and gives them. With none, the planner is asked. */
  readonly store: () => Promise<SubtaskSpec[] | undefined>;
}

function choiceProblems({ goal, plan, workflow, inputs, read }: ParsedTaskRequest): Problem[] {
  if (workflow !== undefined)
    return plan ? [{ field: 'plan', message: 'cannot be given with a workflow; give one of them' }] : [];
  if (inputs) return [{ field: 'inputs', message: 'are for a workflow; name one, or remove them' }];
  return goal === undefined && !read
    ? [{ field: 'goal', message: 'is missing; say what should be done, or name a workflow' }]
    : [];
}

function fileProblems({ files = [], source }: ParsedTaskRequest): Problem[] {
  const paths = new PathSet();
  const problems = files.flatMap(({ path }, index): Problem[] => {
    const message = paths.add(path);
    return message ? [{ field: `files[${index}].path`, message }] : [];
  });
  if (source && files.length > 0)
    problems.push({ field: 'files', message: 'cannot be given with a source; put them in it' });
  return problems;
}

async function checkPlan(
  { plan, stop_before = [] }: ParsedTaskRequest,
  setting: Setting,
): Promise<{ specs?: SubtaskSpec[]; problems: Problem[] }> {
  if (!plan) return { problems: [] };
  const prepared = await preparePlan(plan.subtasks, setting);
  const ofStops = stopProblems(stop_before, new Set(plan.subtasks.map(({ id }) => id)), 'stop_before');
  return 'problems' in prepared
    ? { problems: [...under('plan', prepared.problems), ...ofStops] }
    : { specs: prepared.specs, problems: ofStops };
}

/** Throws one error for all that is wrong with the request's files and plan. */
export async function checkStart(
  request: ParsedTaskRequest,
  setting: Setting,
  caller: Caller,
): Promise<Start> {
  const { goal = '', workflow } = request;
  const { specs, problems: ofPlan } = await checkPlan(request, setting);
  const problems = [...fileProblems(request), ...choiceProblems(request), ...ofPlan];
  if (problems.length > 0) throw invalidInput(problems);

  if (workflow !== undefined)
    return (await import('./workflow-start.js')).startOf({ ...request, workflow }, setting, caller);
  return { goal, expected: specs ?? [], store: () => Promise.resolve(specs) };
}
