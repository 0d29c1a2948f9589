/** What comes between a request that names a workflow and its task. It needs CEL, so it is loaded when first used. */
import { builtInNames, type Found } from '../../definitions/read.js';
import { quoted, suggest } from '../../definitions/suggest.js';
import type { InputValues, WorkflowRun } from '../../domain/flow.js';
import { LIMITS } from '../../domain/limits.js';
import { stopProblems } from '../../domain/plan.js';
import { excerpt } from '../../domain/stored-text.js';
import { invalidInput, problemsOf } from '../../errors.js';
import type { Setting } from '../../learning/staffing.js';
import { place } from '../../workflows/expand.js';
import { finderOf, findStored } from '../../workflows/find.js';
import { filler, type Frame, type Program } from '../../workflows/frame.js';
import { bindInputs } from '../../workflows/inputs.js';
import { preview, type Foreseen } from '../../workflows/preview.js';
import { link, workflowOf } from '../../workflows/program.js';
import { parseReference, type Workflow } from '../../workflows/schema.js';
import { Drafter } from '../../workflows/drafter.js';
import { specsFor, storeRules } from '../../workflows/specs.js';
import { render } from '../../workflows/text.js';
import type { Caller } from '../route.js';
import type { Start } from './start.js';

export interface WorkflowChoice {
  /** `NAME` or `NAME@VERSION`. */
  readonly workflow: string;
  readonly inputs?: InputValues | undefined;
}

export interface Prepared {
  readonly run: WorkflowRun;
  readonly goal: string;
  readonly parameters: Workflow['parameters'];
  readonly publish: Workflow['publish'];
  readonly program: Program;
  readonly frame: Frame;
  readonly foreseen: readonly Foreseen[];
}

type Reader = Pick<Caller, 'definitions'>;

async function requireStored(reference: string, { definitions }: Reader): Promise<Found> {
  const found = await findStored(reference, definitions);
  if (found) return found;
  const own = (await (await definitions.current()).list('workflow')).map(({ name }) => name);
  const names = [...new Set([...own, ...(await builtInNames('workflow', definitions.builtIns)).keys()])];
  const { name } = parseReference(reference);
  const remedy = names.includes(name) ? 'choose one of its versions' : suggest(name, names);
  throw invalidInput([
    { field: 'workflow', message: `there is no workflow ${quoted(reference)}; ${remedy}` },
  ]);
}

/** Checks the name, the inputs and all that follows from them, and stores nothing. `found` is for one that is not stored. */
export async function prepareWorkflow(
  { workflow: reference, inputs: given = {} }: WorkflowChoice,
  caller: Reader,
  found?: Found,
): Promise<Prepared> {
  const { name, stored, content } = found ?? (await requireStored(reference, caller));
  const workflow = workflowOf({ name, content });
  const { program, faults } = await link(reference, workflow, finderOf(caller.definitions));
  const { inputs, problems } = bindInputs(workflow, given);
  const unlinked = problemsOf({ issues: faults }).map(({ field, message }) => ({
    field: `workflow "${name}", ${field}`,
    message,
  }));
  if (problems.length + unlinked.length > 0) throw invalidInput([...unlinked, ...problems]);

  const frame = { workflow: reference, prefix: '', values: { inputs } };
  const written = render(workflow.goal ?? '', filler(frame, {})).text.trim();
  return {
    run: { name, version: stored?.version ?? 0, inputs },
    goal: excerpt(
      written || (workflow.description ?? '') || `Run the workflow "${name}".`,
      LIMITS.goalCharacters,
    ),
    parameters: workflow.parameters,
    publish: workflow.publish,
    program,
    frame,
    foreseen: preview(program, frame),
  };
}

export async function startOf(
  request: WorkflowChoice & {
    readonly goal?: string | undefined;
    readonly stop_before?: string[] | undefined;
  },
  terms: Setting,
  caller: Reader & Pick<Caller, 'tasks' | 'project'>,
): Promise<Start> {
  const { run, goal, parameters, publish, program, frame, foreseen } = await prepareWorkflow(request, caller);
  const setting = { ...terms, workflow: run.name };
  const drafter = new Drafter(program);
  const first = await specsFor(
    place(program, frame).map((placed) => drafter.draftOf(placed)),
    setting,
  );
  const problems = stopProblems(request.stop_before ?? [], new Set(first.map(({ id }) => id)), 'stop_before');
  if (problems.length > 0) throw invalidInput(problems);

  const skipped = new Set(foreseen.filter(({ runs }) => runs === 'no').map(({ id }) => id));
  const later = foreseen.filter(({ group }) => group !== null);
  const all = later.length > 0 ? [...first, ...(await specsFor(later, setting))] : first;
  return {
    goal: request.goal ?? goal,
    workflow: run,
    parameters,
    publish,
    expected: all.filter(({ id }) => !skipped.has(id)),
    store: () => storeRules(first, caller.tasks.contents.of(caller.project)),
  };
}
