import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { isFinished, type Task } from '../../../sdk/index.js';
import { DialogAction } from '../../ui/action.js';
import { CopyButton } from '../../ui/code.js';
import { Facts } from '../../ui/facts.js';
import { count, number } from '../../ui/format.js';
import { TaskLink } from '../../ui/links.js';
import { Markdown } from '../../ui/markdown.js';
import { Card } from '../../ui/page.js';
import { ContextCard } from '../overview/context-card.js';
import { PriorityAction, priorityIn } from './subtask-actions.js';
import type { TabProps } from './tab.js';

function DeleteAction({ task }: { task: Task }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <DialogAction
      icon={Trash2}
      needs="admin"
      isFinal
      title="Delete this task?"
      text="Its prompts, files and package are deleted for good."
      submitLabel="Delete the task"
      submit={(muster) => muster.deleteTask(task.id)}
      onDone={() => navigate('/tasks')}
    >
      Delete
    </DialogAction>
  );
}

export function DetailsTab({ task }: TabProps): ReactNode {
  const { id, usage, forked_from, revises } = task;
  const actions = isFinished(task) ? (
    <DeleteAction task={task} />
  ) : (
    <PriorityAction now={task.priority} set={(muster, form) => muster.prioritizeTask(id, priorityIn(form))} />
  );
  return (
    <div className="stack">
      <Card title="Goal">
        <Markdown text={task.goal} />
      </Card>
      <Card title="Terms" actions={actions}>
        <Facts
          of={{
            Id: (
              <span className="row">
                <code>{id}</code>
                <CopyButton text={id} label="Copy the id" />
              </span>
            ),
            Started: new Date(task.created_at).toLocaleString(),
            Models: task.models.join(', '),
            Usage: `${count(usage.calls, 'call')}: ${number(usage.input_tokens)} tokens in, ${number(usage.output_tokens)} out`,
            'Charged by estimate': usage.estimated_calls > 0 && count(usage.estimated_calls, 'call'),
            'At once': count(task.max_parallel, 'subtask'),
            Priority: task.priority,
            'Stops before': task.stop_before.join(', '),
            'Forked from': forked_from && (
              <TaskLink id={forked_from.task_id} subtask={forked_from.subtask_id} />
            ),
            Revises: revises && <TaskLink id={revises} />,
          }}
        />
      </Card>
      <ContextCard taskId={id} />
    </div>
  );
}
