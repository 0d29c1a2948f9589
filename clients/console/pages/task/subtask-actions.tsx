import { ArrowUpDown, Ban, GitFork, RotateCw, Trash2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { SubtaskDetail, Task } from '../../../sdk/index.js';
import { DialogAction } from '../../ui/action.js';
import { Checkbox, Field, numberIn, optionalTextIn } from '../../ui/field.js';
import { pathOf } from '../../ui/links.js';
import { EditPlanAction, hasPlanToEdit } from './edit-plan.js';

interface Props {
  readonly task: Task;
  readonly subtask: SubtaskDetail;
}

export function PriorityAction({
  now,
  set,
}: {
  now: number;
  set: Parameters<typeof DialogAction>[0]['submit'];
}): ReactNode {
  return (
    <DialogAction
      icon={ArrowUpDown}
      title="Change the priority"
      fields={
        <Field label="Priority" hint="Higher runs first. Work that is running is not stopped for it.">
          <input name="priority" type="number" required defaultValue={now} />
        </Field>
      }
      submitLabel="Set the priority"
      submit={set}
    >
      Priority
    </DialogAction>
  );
}

export const priorityIn = (form: FormData): { priority: number } => ({
  priority: numberIn(form, 'priority') ?? 0,
});

function Retry({ task, subtask: { id, model } }: Props): ReactNode {
  const fields = (
    <>
      <Field label="Hint" hint="Optional. The agent reads it with its instructions.">
        <textarea name="hint" rows={3} />
      </Field>
      <Field label="Another model" hint="Optional.">
        <input name="model" placeholder={model ?? ''} spellCheck={false} />
      </Field>
    </>
  );
  return (
    <DialogAction
      icon={RotateCw}
      tone="primary"
      title={`Retry ${id}`}
      fields={fields}
      submitLabel="Retry it"
      submit={(muster, form) =>
        muster.retrySubtask(task.id, id, {
          hint: optionalTextIn(form, 'hint'),
          model: optionalTextIn(form, 'model'),
        })
      }
    >
      Retry
    </DialogAction>
  );
}

function WhileOpen({ task, subtask: { id, priority } }: Props): ReactNode {
  return (
    <>
      <PriorityAction
        now={priority}
        set={(muster, form) => muster.prioritizeSubtask(task.id, id, priorityIn(form))}
      />
      <DialogAction
        icon={Ban}
        isFinal
        title={`Cancel ${id}?`}
        text="All that depends on it is skipped, and the task fails unless it is retried."
        submitLabel="Cancel the subtask"
        submit={(muster) => muster.cancelSubtask(task.id, id)}
      >
        Cancel
      </DialogAction>
    </>
  );
}

function OnceCompleted({ task, subtask: { id } }: Props): ReactNode {
  const [, navigate] = useLocation();
  return (
    <>
      <DialogAction
        icon={Undo2}
        isFinal
        title={`Roll back to ${id}?`}
        text="All that completed after it is undone, and the task is paused so that you can edit the plan. Nothing is refunded."
        submitLabel="Roll the task back"
        submit={(muster) => muster.rollBackTask(task.id, id)}
      >
        Roll back
      </DialogAction>
      <DialogAction
        icon={GitFork}
        title={`Fork from ${id}`}
        text="A new task starts from the moment when this subtask completed. The work up to then is not paid for again."
        fields={
          <Checkbox name="paused" checked>
            Start it paused, so that I can edit its plan
          </Checkbox>
        }
        submitLabel="Start the fork"
        submit={(muster, form) => muster.forkTask(task.id, id, { paused: form.has('paused') })}
        onDone={(fork) => navigate(pathOf('tasks', fork.id))}
      >
        Fork
      </DialogAction>
    </>
  );
}

function WhileEditable({ task, subtask }: Props): ReactNode {
  return (
    <>
      <EditPlanAction task={task} subtask={subtask} />
      <DialogAction
        icon={Trash2}
        isFinal
        title={`Remove ${subtask.id} from the plan?`}
        submitLabel="Remove it"
        submit={(muster) => muster.editPlan(task.id, { remove: [subtask.id] })}
      >
        Remove
      </DialogAction>
    </>
  );
}

export function SubtaskActions(props: Props): ReactNode {
  const { task, subtask } = props;
  const { status, kind, parent, planned } = subtask;
  // The task goes on without a child or a helper, so those cannot be retried.
  const isNeeded =
    task.status !== 'cancelled' && parent === null && kind !== 'replan' && kind !== 'coordinate';
  const hasStopped = status === 'failed' || status === 'cancelled';
  const isOpen = !hasStopped && status !== 'completed' && status !== 'skipped';
  const isEditable = planned !== null && hasPlanToEdit(task) && (hasStopped || status === 'pending');
  return (
    <div className="row wrap">
      {hasStopped && isNeeded && <Retry {...props} />}
      {isEditable && <WhileEditable {...props} />}
      {isOpen && <WhileOpen {...props} />}
      {status === 'completed' && (kind === 'work' || kind === 'plan') && <OnceCompleted {...props} />}
    </div>
  );
}
