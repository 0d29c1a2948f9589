import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { WorkflowSummary } from '../../../sdk/index.js';
import { usePages } from '../../api/queries.js';
import { ButtonLink } from '../../ui/button.js';
import { pathOf } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Page } from '../../ui/page.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';
import { NewDefinition, VersionBadge } from '../definitions/definition-page.js';

const COLUMNS: readonly Column<WorkflowSummary>[] = [
  {
    title: 'Workflow',
    cell: ({ name }) => <Link href={pathOf('workflows', name, 'definition')}>{name}</Link>,
  },
  {
    title: 'What it does',
    looks: ['main', 'extra'],
    cell: ({ description }) => (
      <span className="muted" title={description}>
        {description}
      </span>
    ),
  },
  { title: 'Version', cell: (workflow) => <VersionBadge of={workflow} /> },
  actionsColumn(({ name }) => (
    <ButtonLink href={pathOf('workflows', name)} icon={Play}>
      Run
    </ButtonLink>
  )),
];

export function WorkflowList(): ReactNode {
  const workflows = usePages(['workflow-list'], (muster, cursor, options) =>
    muster.listWorkflows({ cursor }, options),
  );
  return (
    <Page
      title="Workflows"
      about="Plans that you can run again, with inputs. They need no planner."
      actions={<NewDefinition section="workflows" noun="workflow" />}
    >
      <Card flush>
        <Paged query={workflows} empty={null}>
          {(rows) => <Table label="Workflows" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />}
        </Paged>
      </Card>
    </Page>
  );
}
