/** Checks one workflow by itself, and works out what each step reads and waits for. */
import { parseFields } from '../definitions/check-fields.js';
import type { Fault } from '../definitions/document.js';
import { quoted } from '../definitions/suggest.js';
import { graphProblems } from '../domain/plan.js';
import { NameCheck, type Scope } from './check-names.js';
import { shapeFaults } from './check-shape.js';
import { convert, emptyValueOf, typeOfValue } from './inputs.js';
import {
  allSteps,
  isGroup,
  WORKFLOW_LIMITS,
  workflowSchema,
  type InputSpec,
  type Step,
  type Workflow,
  type WrittenStep,
  type WrittenWorkflow,
} from './schema.js';

type Path = Fault['path'];

const INPUT_NAME = /^[A-Za-z][\w-]{0,63}$/;

function declaredInputs(written: NonNullable<WrittenWorkflow['inputs']>, faults: Fault[]): InputSpec[] {
  const entries = Object.entries(written);
  if (entries.length > WORKFLOW_LIMITS.inputs)
    faults.push({
      path: ['inputs'],
      message: `has more than ${WORKFLOW_LIMITS.inputs} inputs; declare fewer`,
    });
  return entries.map(([name, { default: given = null, ...input }]) => {
    const path = ['inputs', name];
    const { type = typeOfValue(given), required = given === null } = input;
    if (!INPUT_NAME.test(name))
      faults.push({
        path,
        isAtKey: true,
        message: 'use 1 to 64 letters, digits, "_" or "-", starting with a letter',
      });
    if (required && given !== null)
      faults.push({
        path: [...path, 'required'],
        message: 'leaves no use for the default; remove one of them',
      });
    const result = given === null ? { value: emptyValueOf(type) } : convert({ ...input, type }, given);
    if ('problem' in result) faults.push({ path: [...path, 'default'], message: result.problem });
    return {
      name,
      ...input,
      type,
      required,
      ...(!required && 'value' in result && { default: result.value }),
    };
  });
}

/** `needs` are the steps that it, or any step within it, reads. */
function compileStep(
  step: WrittenStep,
  path: Path,
  outer: Scope,
  names: NameCheck,
): { step: Step; needs: string[] } {
  const { id, when, for_each, repeat, subtasks: inner, ...rest } = step;
  const at = (...fields: PropertyKey[]): Path => [...path, ...fields];
  names.faults.push(...shapeFaults(step).map((fault) => ({ ...fault, path: at(...fault.path) })));

  const locals = [...outer.locals, ...(for_each ? ['item', 'index'] : []), ...(repeat ? ['iteration'] : [])];
  const innerIds = inner?.map((each) => each.id) ?? [];
  const body = { locals, steps: inner ? new Set([...outer.steps, ...innerIds]) : outer.steps };
  const judged = names.expression(at('repeat', 'until'), repeat?.until, 'condition', body);
  const reads = [
    ...names.expression(at('when'), when, 'condition', outer),
    ...names.expression(at('for_each'), for_each, 'list', outer),
    ...(Array.isArray(for_each) ? names.text(at('for_each'), for_each, outer) : []),
    ...(['instructions', 'approval', 'inputs'] as const).flatMap((field) =>
      names.text(at(field), rest[field], body),
    ),
    ...judged.filter((name) => name !== id && !innerIds.includes(name)),
  ];
  const members = inner && compileSteps(inner, path, body, names);
  const needs = [...new Set([...reads, ...(members?.needs ?? [])])];
  if (needs.includes(id))
    names.faults.push({
      path,
      message: `reads its own output, which only repeat.until can; name an earlier step`,
    });
  return {
    step: {
      ...step,
      depends_on: [...new Set(step.depends_on)],
      reads: [...new Set(reads)],
      subtasks: members?.steps,
    },
    needs: needs.filter((name) => name !== id),
  };
}

function comesAfter(step: Step, wanted: string, steps: ReadonlyMap<string, Step>): boolean {
  const before = new Set(step.depends_on);
  for (const id of before) {
    if (id === wanted) return true;
    for (const earlier of steps.get(id)?.depends_on ?? []) before.add(earlier);
  }
  return false;
}

/** A step waits for whatever it reads. `needs` are the steps outside the list that these read. */
function compileSteps(
  written: readonly WrittenStep[],
  parent: Path,
  scope: Scope,
  names: NameCheck,
): { steps: Step[]; needs: string[] } {
  const compiled = written.map((step, index) =>
    compileStep(step, [...parent, 'subtasks', index], scope, names),
  );
  const steps = compiled.map(({ step }) => step);
  const byId = new Map(steps.map((step) => [step.id, step]));
  for (const { step, needs } of compiled) {
    for (const id of needs) if (byId.has(id) && !comesAfter(step, id, byId)) step.depends_on.push(id);
  }
  for (const { field, message } of graphProblems(steps, String)) {
    const [index, key] = field.split('.');
    names.faults.push({ path: [...parent, 'subtasks', ...(key ? [Number(index), key] : [])], message });
  }
  return { steps, needs: compiled.flatMap(({ needs }) => needs).filter((id) => !byId.has(id)) };
}

/** An expression names an inner step as it does an outer one, and a group's members take its id and two hyphens. */
function idFaults(written: WrittenWorkflow): Fault[] {
  const outer = new Set(written.subtasks.map(({ id }) => id));
  const all = allSteps(written);
  const groups = new Set(all.filter(({ step }) => isGroup(step)).map(({ step }) => step.id));
  return all.flatMap(({ step: { id }, path }) => {
    const [head = id] = id.split('--');
    if (head !== id && groups.has(head))
      return {
        path: [...path, 'id'],
        message: `${quoted(id)} is kept for the subtasks of "${head}"; choose another`,
      };
    if (path.length > 2 && outer.has(id))
      return {
        path: [...path, 'id'],
        message: `${quoted(id)} is also the id of an outer subtask; choose another`,
      };
    return [];
  });
}

export function compileWorkflow(fields: unknown): { workflow: Workflow } | { faults: Fault[] } {
  const parsed = parseFields(workflowSchema, fields);
  if ('faults' in parsed) return parsed;
  const written = parsed.value;
  const faults = idFaults(written);
  const declared = written.inputs && declaredInputs(written.inputs, faults);

  const names = new NameCheck(declared);
  names.text(['goal'], written.goal, { steps: new Set(), locals: [] });
  const scope = { steps: new Set(written.subtasks.map(({ id }) => id)), locals: [] };
  const { steps } = compileSteps(written.subtasks, [], scope, names);
  if (faults.length + names.faults.length > 0) return { faults: faults.concat(names.faults) };

  const used = [...names.usedInputs].map(([name, isTested]): InputSpec => ({
    name,
    type: 'any',
    required: !isTested,
  }));
  return {
    workflow: {
      ...written,
      inputs: declared ?? used,
      declares_inputs: declared !== undefined,
      subtasks: steps,
    },
  };
}
