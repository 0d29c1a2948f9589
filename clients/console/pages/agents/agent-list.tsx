import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../sdk/index.js';
import { usePages } from '../../api/queries.js';
import { AgentLink } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Page } from '../../ui/page.js';
import { Table, type Column } from '../../ui/table.js';
import { NewDefinition, VersionBadge } from '../definitions/definition-page.js';

const COLUMNS: readonly Column<AgentSummary>[] = [
  { title: 'Agent', cell: ({ name }) => <AgentLink name={name} /> },
  {
    title: 'Used',
    looks: ['main', 'extra'],
    cell: ({ description }) => (
      <span className="muted" title={description}>
        {description ?? 'by Muster itself, or by name'}
      </span>
    ),
  },
  { title: 'Role', looks: ['extra'], cell: ({ role }) => role },
  { title: 'Model', cell: ({ effective_model }) => effective_model ?? <span className="muted">None</span> },
  { title: 'Version', cell: (agent) => <VersionBadge of={agent} /> },
];

export function AgentList(): ReactNode {
  const agents = usePages(['agent-list'], (muster, cursor, options) =>
    muster.listAgents({ cursor }, options),
  );
  return (
    <Page
      title="Agents"
      about="A change needs no deploy, and is for the tasks that start after it."
      actions={<NewDefinition section="agents" noun="agent" />}
    >
      <Card flush>
        <Paged query={agents} empty={null}>
          {(rows) => <Table label="Agents" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />}
        </Paged>
      </Card>
    </Page>
  );
}
