import { History, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TaughtRun } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Fold } from '../../ui/code.js';
import { Field, numberIn, Options } from '../../ui/field.js';
import { count, duration, firstLine, sentence } from '../../ui/format.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty } from '../../ui/page.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';
import { Entry, ForgetAction, PinAction, TaughtBy } from './lesson-parts.js';

type Work = TaughtRun['subtasks'][number];

const OUTCOMES = ['stood', 'unchecked', 'failed', 'ignored'] as const;

function CorrectAction({
  taskId,
  work: { id, agent, outcome, seconds },
}: {
  taskId: string;
  work: Work;
}): ReactNode {
  const fields = (
    <div className="columns">
      <Field label="Outcome">
        <select name="outcome" defaultValue={outcome}>
          <Options of={OUTCOMES} />
        </select>
      </Field>
      <Field label="Seconds">
        <input name="seconds" type="number" min={0} step="any" defaultValue={seconds ?? ''} />
      </Field>
    </div>
  );
  return (
    <DialogAction
      icon={Pencil}
      label={`Correct ${id}`}
      tone="quiet"
      title={`Correct the record of ${id}`}
      fields={fields}
      submitLabel="Save"
      submit={(muster, form) => {
        const correction = {
          id,
          agent,
          outcome: OUTCOMES.find((one) => one === form.get('outcome')),
          seconds: numberIn(form, 'seconds'),
        };
        return muster.editHistory(taskId, { subtasks: [correction] });
      }}
    />
  );
}

function Run({
  run: { task_id, goal, workflow, status, finished_at, pinned, subtasks },
}: {
  run: TaughtRun;
}): ReactNode {
  const columns: Column<Work>[] = [
    { title: 'Subtask', cell: ({ id }) => id },
    { title: 'Agent', looks: ['extra'], cell: ({ agent }) => agent },
    {
      title: 'Outcome',
      looks: ['main'],
      cell: ({ outcome, why }) => <span title={why}>{sentence(outcome)}</span>,
    },
    {
      title: 'Took',
      looks: ['number'],
      cell: ({ seconds }) => seconds !== null && duration(seconds * 1_000),
    },
    actionsColumn((work) => <CorrectAction taskId={task_id} work={work} />),
  ];
  const about = (
    <>
      {pinned && <Badge tone="info">Pinned</Badge>}
      {workflow && <Badge>{workflow}</Badge>}
      <span>
        {count(subtasks.length, 'subtask')}, {status} <Ago at={finished_at} />
      </span>
      <TaughtBy tasks={[{ task_id }]} />
    </>
  );
  const actions = (
    <>
      <PinAction pinned={pinned} set={(muster, next) => muster.editHistory(task_id, { pinned: next })} />
      <ForgetAction
        text="Estimates, routing and the planner forget this run. The task itself is kept."
        run={(muster) => muster.deleteHistory(task_id)}
      />
    </>
  );
  return (
    <Entry about={about} actions={actions}>
      <Fold title={<span className="clip">{firstLine(goal)}</span>}>
        <Table label="Its subtasks" columns={columns} rows={subtasks} />
      </Fold>
    </Entry>
  );
}

export function HistoryTab(): ReactNode {
  const runs = usePages(['history'], (muster, cursor, options) => muster.listHistory({ cursor }, options), {
    everyMs: REFRESH_MS.calm,
  });
  return (
    <Card flush>
      <Paged
        query={runs}
        empty={
          <Empty
            icon={History}
            title="No runs on record"
            text="Finished tasks teach how long work takes, what it costs, and which plans succeed."
          />
        }
      >
        {(items) => (
          <ul className="plain">
            {items.map((run) => (
              <Run key={run.task_id} run={run} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
