import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Escalation } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { useChoice } from '../../ui/filters.js';
import { sentence } from '../../ui/format.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty, Page, Tabs } from '../../ui/page.js';
import { EscalationCard } from './escalation-card.js';
import { useOpenEscalations } from './open-escalations.js';

const STATUSES = ['open', 'resolved', 'dismissed'] as const;

const cards = (items: Escalation[]): ReactNode =>
  items.map((one) => <EscalationCard key={one.id} escalation={one} />);

function Open(): ReactNode {
  const empty = (
    <Card flush>
      <Empty
        icon={Inbox}
        title="Nothing needs you"
        text="Agents' questions, spent budgets and approvals come here. A task spends nothing while it waits."
      />
    </Card>
  );
  return <Paged query={useOpenEscalations(REFRESH_MS.busy)} empty={empty} children={cards} />;
}

function Ended({ status }: { status: Escalation['status'] }): ReactNode {
  const query = usePages(['escalations', status], (muster, cursor, options) =>
    muster.listEscalations({ status, cursor }, options),
  );
  return <Paged query={query} empty={<Empty title={`None has been ${status}`} />} children={cards} />;
}

export function InboxPage(): ReactNode {
  const status = useChoice('status', STATUSES) ?? 'open';
  return (
    <Page title="Inbox">
      <Tabs
        label="Status"
        tabs={STATUSES.map((one) => ({
          title: sentence(one),
          href: `/inbox?status=${one}`,
          isCurrent: one === status,
        }))}
      />
      <div className="stack narrow">
        {status === 'open' ? <Open /> : <Ended key={status} status={status} />}
      </div>
    </Page>
  );
}
