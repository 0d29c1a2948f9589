import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ContextEntry, ContextWrite, MusterClient } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { DialogAction } from '../../ui/action.js';
import { Field, numberIn, textIn } from '../../ui/field.js';
import { TaskLink } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty } from '../../ui/page.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';

interface Props {
  /** Without it, the project's context. */
  readonly taskId?: string | undefined;
}

function EntryFields({ entry: latest }: { entry: ContextEntry | undefined }): ReactNode {
  // The version is that which the form opened on, so that it cannot overwrite what an agent wrote meanwhile.
  const [entry] = useState(latest);
  return (
    <>
      <input type="hidden" name="version" value={entry?.version ?? 0} />
      {!entry && (
        <Field label="Key">
          <input name="key" required spellCheck={false} />
        </Field>
      )}
      <Field label="Value">
        <textarea name="value" rows={6} defaultValue={entry?.value} />
      </Field>
    </>
  );
}

function SetAction({ taskId, entry }: Props & { entry?: ContextEntry }): ReactNode {
  function set(muster: MusterClient, form: FormData): Promise<ContextEntry> {
    const key = entry?.key ?? textIn(form, 'key').trim();
    const write: ContextWrite = { value: textIn(form, 'value'), if_version: numberIn(form, 'version') };
    return taskId ? muster.setTaskContext(taskId, key, write) : muster.setContext(key, write);
  }
  const look = entry
    ? { icon: Pencil, label: `Edit ${entry.key}`, tone: 'quiet' as const }
    : { icon: Plus, children: 'Add a value' };
  return (
    <DialogAction
      {...look}
      title={entry ? `Edit ${entry.key}` : 'Add a value'}
      fields={<EntryFields entry={entry} />}
      submitLabel="Save"
      submit={set}
    />
  );
}

function DeleteAction({
  taskId,
  entry: { key, version: if_version },
}: Props & { entry: ContextEntry }): ReactNode {
  return (
    <DialogAction
      icon={Trash2}
      label={`Delete ${key}`}
      tone="quiet"
      isFinal
      title={`Delete ${key}?`}
      submitLabel="Delete it"
      submit={(muster) =>
        taskId
          ? muster.deleteTaskContext(taskId, key, { if_version })
          : muster.deleteContext(key, { if_version })
      }
    />
  );
}

export function ContextCard({ taskId }: Props): ReactNode {
  const entries = usePages(
    ['context', taskId],
    (muster, cursor, options) =>
      taskId ? muster.listTaskContext(taskId, { cursor }, options) : muster.listContext({ cursor }, options),
    { everyMs: REFRESH_MS.calm },
  );
  const columns: Column<ContextEntry>[] = [
    { title: 'Key', cell: ({ key }) => <code>{key}</code> },
    { title: 'Value', looks: ['main'], cell: ({ value }) => <span title={value}>{value}</span> },
    {
      title: 'Written by',
      looks: ['extra'],
      cell: ({ updated_by: by }) =>
        'agent' in by ? (
          <TaskLink id={by.task_id} subtask={by.subtask_id}>
            {by.agent}
          </TaskLink>
        ) : (
          'A person'
        ),
    },
    { title: 'When', looks: ['number', 'extra'], cell: ({ updated_at }) => <Ago at={updated_at} /> },
    actionsColumn((entry) => (
      <>
        <SetAction taskId={taskId} entry={entry} />
        <DeleteAction taskId={taskId} entry={entry} />
      </>
    )),
  ];
  return (
    <Card title="Shared context" actions={<SetAction taskId={taskId} />} flush>
      <Paged
        query={entries}
        empty={<Empty title="No values" text="Agents and people leave values here for each other." />}
      >
        {(rows) => <Table label="Shared context" columns={columns} rows={rows} keyOf={({ key }) => key} />}
      </Paged>
    </Card>
  );
}
