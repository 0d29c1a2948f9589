import { File, FileDiff, FileMinus, FilePlus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Changes, Task } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { Button } from '../../ui/button.js';
import { Code } from '../../ui/code.js';
import { Diff } from '../../ui/diff.js';
import { useParam } from '../../ui/filters.js';
import { count, describeBytes, revealed } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Markdown } from '../../ui/markdown.js';
import { Card, Empty } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';

interface Entry {
  readonly path: string;
  readonly bytes: number;
  readonly change: Changes['items'][number]['change'] | 'unchanged';
}

interface FileProps {
  readonly taskId: string;
  /** Changes whenever the files may have. */
  readonly state: string;
  readonly path: string;
}

const LOOKS = {
  added: [FilePlus, 'good'],
  modified: [FileDiff, 'info'],
  deleted: [FileMinus, 'bad'],
  unchanged: [File, 'neutral'],
} as const;
const OMISSIONS = { binary: 'This file is not text.', too_large: 'This file is too large to show.' };
const MAX_SHOWN_BYTES = 2 ** 20;

function FileChange({ taskId, state, path }: FileProps): ReactNode {
  const query = useRead(['files', taskId, state, 'change', path], (muster, options) =>
    muster.getChange(taskId, { path }, options),
  );
  return (
    <Loaded query={query}>
      {({ diff, omitted }) =>
        diff ? <Diff diff={diff} /> : <Empty title={omitted ? OMISSIONS[omitted] : 'No line differs.'} />
      }
    </Loaded>
  );
}

function WholeFile({ taskId, state, path, subtaskId }: FileProps & { subtaskId: string }): ReactNode {
  const query = useRead(['files', taskId, 'file', subtaskId, state, path], (muster, options) =>
    muster.getFile(taskId, subtaskId, { path }, options),
  );
  return (
    <Loaded query={query}>
      {({ encoding, content }) => {
        if (encoding !== 'utf8') return <Empty title="This file is not UTF-8 text." />;
        return (
          <div className="padded">
            {path.endsWith('.md') ? <Markdown text={content} /> : <Code text={content} />}
          </div>
        );
      }}
    </Loaded>
  );
}

function Viewer({
  entry,
  subtaskId,
  ...file
}: FileProps & { entry: Entry; subtaskId: string | null }): ReactNode {
  const [wantsWhole, setWantsWhole] = useState(false);
  const isUnchanged = entry.change === 'unchanged';
  const hasWhole = subtaskId !== null && entry.change !== 'deleted' && entry.bytes <= MAX_SHOWN_BYTES;
  const otherwise = isUnchanged ? <Empty title={OMISSIONS.too_large} /> : <FileChange {...file} />;
  return (
    <div className="viewer">
      <div className="card-head">
        <code className="clip grow">{revealed(entry.path)}</code>
        <span className="muted small">
          {entry.change === 'deleted' ? 'Deleted' : describeBytes(entry.bytes)}
        </span>
        {hasWhole && !isUnchanged && (
          <Button onClick={() => setWantsWhole(!wantsWhole)}>
            {wantsWhole ? 'Show the diff' : 'Show the file'}
          </Button>
        )}
      </div>
      <div className="viewed" role="group" aria-label="Content" tabIndex={0}>
        {hasWhole && (wantsWhole || isUnchanged) ? <WholeFile {...file} subtaskId={subtaskId} /> : otherwise}
      </div>
    </div>
  );
}

function Browser({ taskId, state, changes }: Omit<FileProps, 'path'> & { changes: Changes }): ReactNode {
  const { items, unchanged, subtask_id } = changes;
  const [path, setPath] = useParam('file');
  const [showsAll, setShowsAll] = useState(path !== undefined && !items.some((item) => item.path === path));
  const all = useRead(
    ['files', taskId, 'all', subtask_id, state],
    (muster, options) => muster.listFiles(taskId, subtask_id ?? '', options),
    {
      enabled: showsAll && subtask_id !== null,
    },
  );
  const changed = new Set(items.map((item) => item.path));
  const others = (showsAll ? (all.data?.items ?? []) : []).filter((file) => !changed.has(file.path));
  const entries: Entry[] = [...items, ...others.map((file) => ({ ...file, change: 'unchanged' as const }))];
  const shown = entries.find((entry) => entry.path === path) ?? entries[0];

  const column: Column<Entry> = {
    title: 'Path',
    looks: ['main'],
    cell: (entry) => {
      const [Icon, tone] = LOOKS[entry.change];
      return (
        <button
          className="row link"
          title={`${entry.path}, ${entry.change}`}
          onClick={() => setPath(entry.path)}
        >
          <Icon className="toned" data-tone={tone} />
          <span className="clip">{revealed(entry.path)}</span>
        </button>
      );
    },
  };
  const toggle = unchanged > 0 && subtask_id !== null && (
    <label className="checkbox small">
      <input type="checkbox" checked={showsAll} onChange={() => setShowsAll(!showsAll)} />
      Show {count(unchanged, 'unchanged file')}
    </label>
  );
  return (
    <Card title={`${count(items.length, 'file')} changed`} actions={toggle} flush>
      {shown && (
        <div className="file-browser">
          <Table
            isLong
            label="Files"
            columns={[column]}
            rows={entries}
            keyOf={(entry) => entry.path}
            isSelected={(entry) => entry === shown}
          />
          <Viewer
            key={shown.path}
            taskId={taskId}
            state={state}
            path={shown.path}
            entry={shown}
            subtaskId={subtask_id}
          />
        </div>
      )}
    </Card>
  );
}

export function Files({ task }: { task: Task }): ReactNode {
  // Checking out a large project is dear, and most events change no file.
  const completed = task.subtasks.filter(({ status }) => status === 'completed');
  const state = `${completed.length} ${completed.at(-1)?.execution_id ?? ''}`;
  const query = useRead(
    ['files', task.id, state],
    (muster, options) => muster.listChanges(task.id, {}, options),
    { keepsPrevious: true },
  );
  return (
    <Loaded query={query}>
      {(changes) =>
        changes.items.length + changes.unchanged > 0 && (
          <Browser taskId={task.id} state={state} changes={changes} />
        )
      }
    </Loaded>
  );
}
