import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DefinitionVersion } from '../../../sdk/index.js';
import { usePages, useRead } from '../../api/queries.js';
import { DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Diff } from '../../ui/diff.js';
import { useParam } from '../../ui/filters.js';
import { Loaded, Paged } from '../../ui/loaded.js';
import { Card, Empty } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';
import type { Definition, Written } from './kind.js';

interface Props {
  readonly definition: Definition;
  readonly live: Written;
}

function Change({
  definition: { section, name, methods },
  live,
  version,
}: Props & { version: number }): ReactNode {
  const query = useRead([section, name, 'diff', version], (muster, options) =>
    methods(muster).diff(version, options),
  );
  const restore = version !== live.version && (
    <DialogAction
      icon={History}
      needs="admin"
      title={`Restore version ${version}?`}
      text="It is saved as a new version. Running tasks keep the one that they began with."
      submitLabel="Restore it"
      submit={(muster) => methods(muster).restore(version)}
    >
      Restore
    </DialogAction>
  );
  return (
    <Card title={`What version ${version} changed`} actions={restore} flush>
      <Loaded query={query}>
        {({ diff }) => (diff ? <Diff diff={diff} /> : <Empty title="Nothing that has an effect" />)}
      </Loaded>
    </Card>
  );
}

export function VersionsTab({ definition, live }: Props): ReactNode {
  const { section, name, methods } = definition;
  const versions = usePages([section, name, 'versions'], (muster, cursor, options) =>
    methods(muster).versions(cursor, options),
  );
  const [chosen, choose] = useParam('version');
  const shown = Number(chosen ?? live.version);
  const columns: Column<DefinitionVersion>[] = [
    {
      title: 'Version',
      cell: ({ version }) => (
        <span className="row">
          <button className="link" onClick={() => choose(String(version))}>
            {version === 0 ? 'Built in' : `Version ${version}`}
          </button>
          {version === live.version && <Badge tone="good">Live</Badge>}
        </span>
      ),
    },
    { title: 'Saved by', looks: ['main'], cell: ({ created_by }) => created_by?.name },
    { title: 'Saved', looks: ['number'], cell: ({ created_at }) => created_at && <Ago at={created_at} /> },
  ];
  return (
    <div className="stack">
      <Card flush>
        <Paged query={versions} empty={null}>
          {(rows) => (
            <Table
              label="Versions"
              columns={columns}
              rows={rows}
              isSelected={({ version }) => version === shown}
            />
          )}
        </Paged>
      </Card>
      {shown > 0 && <Change definition={definition} live={live} version={shown} />}
    </div>
  );
}
