import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { isFinished, type Task } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { DialogAction } from '../../ui/action.js';
import { CopyButton } from '../../ui/code.js';
import { Facts } from '../../ui/facts.js';
import { asText, count, number } from '../../ui/format.js';
import { pathOf, TaskLink } from '../../ui/links.js';
import { Markdown } from '../../ui/markdown.js';
import { Card } from '../../ui/page.js';
import { Suggestions } from '../learning/suggestions.js';
import { describeSaved } from '../overview/cache-card.js';
import { ContextCard } from '../overview/context-card.js';
import { SaveAsWorkflow } from '../workflows/save-action.js';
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
  const { id, usage, forked_from, revises, workflow, schedule, cache_saved } = task;
  const suggestions = useRead(['suggestions', id], (muster, options) => muster.listSuggestions(id, options));
  const actions = isFinished(task) ? (
    <>
      {task.status === 'completed' && <SaveAsWorkflow taskId={id} />}
      <DeleteAction task={task} />
    </>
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
            Workflow: workflow && (
              <Link href={pathOf('workflows', workflow.name)}>
                {workflow.name}, version {workflow.version}
              </Link>
            ),
            Schedule: schedule && <Link href={pathOf('schedules', schedule)}>{schedule}</Link>,
            'Saved by caches': cache_saved.hits > 0 && describeSaved(cache_saved),
            Learning: task.teaches && <Link href={`/learning/lessons?task=${id}`}>See what it taught</Link>,
            Models: task.models.join(', '),
            Usage: `${count(usage.calls, 'call')}: ${number(usage.input_tokens)} tokens in, ${number(usage.output_tokens)} out`,
            'Cached by the provider':
              usage.cached_input_tokens > 0 && count(usage.cached_input_tokens, 'input token'),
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
      {workflow && (
        <Card title="Inputs">
          <Facts
            of={Object.fromEntries(
              Object.entries(workflow.inputs).map(([name, value]) => [name, asText(value)]),
            )}
          />
        </Card>
      )}
      <Suggestions of={suggestions.data?.items ?? []} />
      <ContextCard taskId={id} />
    </div>
  );
}
