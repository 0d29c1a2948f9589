import { Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PlanEditRequest, SubtaskDetail, Task } from '../../../sdk/index.js';
import { DialogAction } from '../../ui/action.js';
import { Field, numberIn, textIn } from '../../ui/field.js';
import { AgentSelect } from '../agents/agent-select.js';

type Planned = NonNullable<PlanEditRequest['subtasks']>[number];

interface Props {
  readonly task: Task;
  /** Without it, a subtask is added. */
  readonly subtask?: SubtaskDetail;
}

/** From when it is made until the gate takes over its work. */
export function hasPlanToEdit({ status, subtasks }: Task): boolean {
  const kinds = new Set(subtasks.filter((one) => one.status !== 'skipped').map(({ kind }) => kind));
  const hasPlan = kinds.has('work') || kinds.has('flow');
  return hasPlan && !kinds.has('validate') && status !== 'cancelled' && status !== 'completed';
}

/** An edit replaces the whole subtask, so what the form does not show is carried over. */
function plannedIn(form: FormData, { task, subtask }: Props): Planned {
  const id = subtask?.id ?? textIn(form, 'id').trim();
  if (!subtask && task.subtasks.some((one) => one.id === id))
    throw new Error(`There is already a subtask "${id}". Give another id, or edit that one.`);
  return {
    ...subtask?.planned,
    id,
    agent: textIn(form, 'agent'),
    instructions: textIn(form, 'instructions'),
    depends_on: textIn(form, 'depends_on')
      .split(/[\s,]+/)
      .filter(Boolean),
    max_attempts: numberIn(form, 'max_attempts'),
  };
}

export function EditPlanAction({ task, subtask }: Props): ReactNode {
  const fields = (
    <>
      {!subtask && (
        <Field label="Id">
          <input name="id" required spellCheck={false} />
        </Field>
      )}
      <Field label="Instructions">
        <textarea name="instructions" rows={6} required defaultValue={subtask?.instructions} />
      </Field>
      <div className="columns">
        <Field label="Agent">
          <AgentSelect name="agent" initial={subtask?.agent ?? 'code'} taskId={task.id} />
        </Field>
        <Field label="Most attempts">
          <input
            name="max_attempts"
            type="number"
            min={1}
            placeholder="3"
            defaultValue={subtask?.planned?.max_attempts}
          />
        </Field>
      </div>
      <Field label="Depends on" hint="The ids of other subtasks, between commas.">
        <input name="depends_on" spellCheck={false} defaultValue={subtask?.depends_on.join(', ')} />
      </Field>
    </>
  );
  return (
    <DialogAction
      icon={subtask ? Pencil : Plus}
      title={subtask ? `Edit ${subtask.id}` : 'Add a subtask'}
      fields={fields}
      submitLabel="Change the plan"
      submit={async (muster, form) =>
        muster.editPlan(task.id, { subtasks: [plannedIn(form, { task, subtask })] })
      }
    >
      {subtask ? 'Edit' : 'Add a subtask'}
    </DialogAction>
  );
}
