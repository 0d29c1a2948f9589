import { Ban, MessageSquareDiff, Pause, Play, StepForward, Wallet } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { isFinished, type Task } from '../../../sdk/index.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Field, textIn } from '../../ui/field.js';
import { pathOf } from '../../ui/links.js';
import { RateAction } from '../learning/rate-action.js';
import { DownloadButton } from '../result/download-button.js';
import { BudgetFields, budgetIn } from '../tasks/budget-fields.js';

export function BudgetAction({ task, children }: { task: Task; children: ReactNode }): ReactNode {
  return (
    <DialogAction
      icon={Wallet}
      title="Change the budget"
      text={
        task.status === 'failed'
          ? 'It goes on once you retry a subtask.'
          : 'If the task is paused, or its budget has stopped it, it goes on.'
      }
      fields={<BudgetFields now={task.budget} />}
      submitLabel="Set the budget"
      submit={(muster, form) => muster.changeBudget(task.id, budgetIn(form))}
    >
      {children}
    </DialogAction>
  );
}

export function ShareAction({ task: { id, budget }, agent }: { task: Task; agent: string }): ReactNode {
  return (
    <DialogAction
      icon={Wallet}
      title={`Change the share of ${agent}`}
      fields={<BudgetFields now={budget.agents[agent]} noTokens="No cap" />}
      submitLabel="Set the share"
      // The API replaces all the shares at once.
      submit={(muster, form) =>
        muster.changeBudget(id, { agents: { ...budget.agents, [agent]: budgetIn(form) } })
      }
    >
      Raise its share
    </DialogAction>
  );
}

function ReviseAction({ task }: { task: Task }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <DialogAction
      icon={MessageSquareDiff}
      title="Ask for a revision"
      text="A new task goes on from this one's files, under the same checks."
      fields={
        <Field label="What should change?">
          <textarea name="feedback" rows={4} required />
        </Field>
      }
      submitLabel="Start the revision"
      submit={(muster, form) => muster.reviseTask(task.id, { feedback: textIn(form, 'feedback') })}
      onDone={({ id }) => navigate(pathOf('tasks', id))}
    >
      Revise
    </DialogAction>
  );
}

export function TaskActions({ task }: { task: Task }): ReactNode {
  const { id, status } = task;
  if (isFinished(task)) {
    return (
      <>
        {status === 'failed' && <BudgetAction task={task}>Budget</BudgetAction>}
        <RateAction task={task} />
        <ReviseAction task={task} />
        <DownloadButton task={task} />
      </>
    );
  }
  const isPaused = status === 'paused';
  return (
    <>
      <Action
        icon={isPaused ? Play : Pause}
        tone={isPaused ? 'primary' : undefined}
        run={(muster) => (isPaused ? muster.resumeTask(id) : muster.pauseTask(id))}
      >
        {isPaused ? 'Resume' : 'Pause'}
      </Action>
      {isPaused && (
        <Action icon={StepForward} run={(muster) => muster.stepTask(id)}>
          Step
        </Action>
      )}
      <DownloadButton task={task} />
      <BudgetAction task={task}>Budget</BudgetAction>
      <DialogAction
        icon={Ban}
        isFinal
        title="Cancel this task?"
        text="Calls in flight are stopped and charged. Completed work is kept."
        submitLabel="Cancel the task"
        submit={(muster) => muster.cancelTask(id)}
      >
        Cancel
      </DialogAction>
    </>
  );
}
