import { ListChecks, Plus, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { TASK_STATUSES } from '../../../../shared/domain/task-status.js';
import type { TaskSummary } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { nextFilledPage } from '../../api/refresh.js';
import { useMay } from '../../api/session.js';
import { StatusBadge } from '../../ui/badge.js';
import { ButtonLink } from '../../ui/button.js';
import { Command } from '../../ui/code.js';
import { ChoiceFilter, SearchFilter, useChoice, useParam, useSettled } from '../../ui/filters.js';
import { compact, costOf, firstLine, tokensOf } from '../../ui/format.js';
import { TaskLink } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty, Page } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';
import { Ago, Elapsed } from '../../ui/time.js';

const COLUMNS: readonly Column<TaskSummary>[] = [
  { title: 'Goal', looks: ['main'], cell: ({ id, goal }) => <TaskLink id={id}>{firstLine(goal)}</TaskLink> },
  { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
  { title: 'Tokens', looks: ['number', 'extra'], cell: ({ usage }) => compact(tokensOf(usage)) },
  { title: 'Cost', looks: ['number', 'extra'], cell: ({ usage }) => costOf(usage) },
  {
    title: 'Time',
    looks: ['number', 'extra'],
    cell: (task) => <Elapsed from={task.created_at} to={task.finished_at} />,
  },
  { title: 'Started', looks: ['number', 'extra'], cell: ({ created_at }) => <Ago at={created_at} /> },
];

const INTRODUCTION = [
  ['You give a goal', 'Add files to work on, checks that must pass, and a budget.'],
  [
    'Agents do the work',
    'A planner splits it into subtasks, which run at once. You can steer them as they go.',
  ],
  ['The gate proves it', 'Files are released only when the checks really ran and a second agent approved.'],
];

function FirstTask(): ReactNode {
  return (
    <Empty icon={ListChecks} title="No tasks yet">
      <ol className="introduction">
        {INTRODUCTION.map(([title, text]) => (
          <li key={title}>
            <strong>{title}</strong>
            <span className="muted">{text}</span>
          </li>
        ))}
      </ol>
      {useMay('operator') && (
        <ButtonLink href="/tasks/new" tone="primary" icon={Plus}>
          Start your first task
        </ButtonLink>
      )}
      <p className="muted">Or from a terminal:</p>
      <Command text={'muster run "Write slugify() with tests"'} />
    </Empty>
  );
}

export function TaskList(): ReactNode {
  const status = useChoice('status', TASK_STATUSES);
  const practice = useChoice('kind', ['practice']) !== undefined;
  const search = useSettled(useParam('search')[0]);
  const isFiltered = practice || (status ?? search) !== undefined;
  const tasks = usePages(
    ['tasks', status, search, practice],
    (muster, from, options) =>
      nextFilledPage((cursor) => muster.listTasks({ status, search, practice, cursor }, options), from),
    // A filter may have to read every task to fill a page.
    { everyMs: isFiltered ? REFRESH_MS.calm : REFRESH_MS.busy },
  );
  const actions = useMay('operator') && (
    <ButtonLink href="/tasks/new" tone="primary" icon={Plus}>
      New task
    </ButtonLink>
  );
  return (
    <Page title="Tasks" actions={actions}>
      <div className="row wrap">
        <SearchFilter label="Search goals and ids" />
        <ChoiceFilter name="status" label="Status" otherwise="Any status" choices={TASK_STATUSES} />
        <ChoiceFilter
          name="kind"
          label="Kind"
          otherwise="Your work"
          choices={['practice']}
          describe={() => 'Run for learning'}
        />
      </div>
      <Card flush>
        <Paged
          query={tasks}
          empty={isFiltered ? <Empty icon={SearchX} title="No task matches" /> : <FirstTask />}
        >
          {(rows) => <Table label="Tasks" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}
