import { useCallback, type ReactNode } from 'react';
import { Redirect, useSearchParams } from 'wouter';
import type { Task } from '../../../sdk/index.js';
import { useFollowTask } from '../../api/follow-task.js';
import { useRead } from '../../api/queries.js';
import { Badge, StatusBadge } from '../../ui/badge.js';
import { searchWith } from '../../ui/filters.js';
import { firstLine, revealed, sentence } from '../../ui/format.js';
import { pathOf } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Page, Tabs } from '../../ui/page.js';
import { ExecutionPage } from '../execution/execution-page.js';
import { EscalationCard } from '../inbox/escalation-card.js';
import { ResultTab } from '../result/result-tab.js';
import { ChatTab } from './chat-tab.js';
import { DetailsTab } from './details-tab.js';
import { EventsTab } from './events-tab.js';
import { GraphTab } from './graph-tab.js';
import { SubtaskPanel } from './subtask-panel.js';
import { SubtasksTab } from './subtasks-tab.js';
import type { TabProps } from './tab.js';
import { TaskActions } from './task-actions.js';
import { TaskFigures } from './task-figures.js';
import { TimelineTab } from './timeline-tab.js';

const TABS = new Map<string, (props: TabProps) => ReactNode>([
  ['graph', GraphTab],
  ['timeline', TimelineTab],
  ['subtasks', SubtasksTab],
  ['result', ResultTab],
  ['chat', ChatTab],
  ['events', EventsTab],
  ['details', DetailsTab],
]);

/** The inbox has the rest. */
const QUESTIONS_SHOWN = 2;

function TaskView({ task, tab }: { task: Task; tab: string }): ReactNode {
  const [params, setParams] = useSearchParams();
  const selected = task.subtasks.find(({ id }) => id === params.get('subtask'))?.id;
  const select = useCallback((id?: string) => setParams(searchWith('subtask', id)), [setParams]);
  const Content = TABS.get(tab);
  if (!Content) return <Redirect to={pathOf('tasks', task.id)} replace />;

  const failed = task.subtasks.find(({ status }) => status === 'failed')?.id;
  const badges = (
    <>
      <StatusBadge status={task.status} />
      {task.practice && <Badge>For learning</Badge>}
      {task.models.includes('replay') && <Badge>Replayed replies</Badge>}
    </>
  );
  return (
    <Page
      fills
      title={firstLine(task.goal)}
      badge={badges}
      parent={['Tasks', '/tasks']}
      actions={<TaskActions task={task} />}
    >
      <TaskFigures task={task} />
      {task.error && (
        <Notice tone={task.status === 'failed' ? 'bad' : 'info'}>
          {revealed(task.error)}{' '}
          {failed && failed !== selected && (
            <button className="link" onClick={() => select(failed)}>
              Open {failed} to retry it
            </button>
          )}
        </Notice>
      )}
      {task.open_escalations.slice(0, QUESTIONS_SHOWN).map((escalation) => (
        <EscalationCard key={escalation.id} escalation={escalation} task={task} />
      ))}
      {task.open_escalations.length > QUESTIONS_SHOWN && (
        <Notice tone="warning">
          The inbox has {task.open_escalations.length - QUESTIONS_SHOWN} more from this task.
        </Notice>
      )}
      <Tabs
        label="Views of the task"
        tabs={[...TABS.keys()].map((name) => ({
          title: sentence(name),
          href: pathOf('tasks', task.id, name),
          isCurrent: name === tab,
        }))}
      />
      <div className="workbench">
        <div className="bench">
          <Content task={task} selected={selected} select={select} />
        </div>
        {selected && <SubtaskPanel key={selected} task={task} id={selected} select={select} />}
      </div>
    </Page>
  );
}

export type TaskAddress = Record<'id', string> & Partial<Record<'tab' | 'item', string>>;

export function TaskPage({ id, tab = 'graph', item }: TaskAddress): ReactNode {
  const query = useRead(['task', id], (muster, options) => muster.getTask(id, options));
  useFollowTask(id, query.data !== undefined);
  return (
    <Loaded query={query}>
      {(task) =>
        tab === 'executions' && item ? (
          <ExecutionPage key={item} task={task} id={item} />
        ) : (
          <TaskView task={task} tab={tab} />
        )
      }
    </Loaded>
  );
}
