import { KeyRound, Power, RotateCw, Send, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Delivery, MusterClient } from '../../../sdk/index.js';
import { REFRESH_MS, usePages, useRead } from '../../api/queries.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Code } from '../../ui/code.js';
import { Dialog } from '../../ui/dialog.js';
import { count, duration, sentence } from '../../ui/format.js';
import { Loaded, Paged } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Card, Empty, Page } from '../../ui/page.js';
import { SecretDialog } from '../../ui/secret.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';
import { Ago, Clock } from '../../ui/time.js';
import { toast } from '../../ui/toasts.js';
import { methodsOf, targetOf, type Destination, type DestinationKind } from './destinations.js';

interface Props {
  readonly kind: DestinationKind;
  readonly id: string;
}

const TONES = { pending: 'info', delivered: 'good', failed: 'bad' } as const;

export function StateBadge({ of: { enabled, failure } }: { of: Destination }): ReactNode {
  if (!enabled) return <Badge>Off</Badge>;
  return failure ? <Badge tone="bad">Failing</Badge> : <Badge tone="good">On</Badge>;
}

function Rotate({ id }: { id: string }): ReactNode {
  const [secret, setSecret] = useState<string>();
  return (
    <>
      <DialogAction
        icon={KeyRound}
        title="Replace the signing secret?"
        text="For a day, each delivery is signed with both the old and the new."
        submitLabel="Replace it"
        submit={(muster) => muster.rotateWebhookSecret(id)}
        onDone={(webhook) => setSecret(webhook.secret)}
      >
        New secret
      </DialogAction>
      {secret && (
        <SecretDialog title="The new signing secret" secret={secret} onClose={() => setSecret(undefined)} />
      )}
    </>
  );
}

function Attempts({ kind, id, deliveryId }: Props & { deliveryId: string }): ReactNode {
  const query = useRead([kind, id, 'delivery', deliveryId], (muster, options) =>
    methodsOf(kind, muster).delivery(id, deliveryId, options),
  );
  return (
    <Loaded query={query}>
      {({ attempts, body }) => (
        <>
          {attempts.map(({ at, ms, status, reply, error }, index) => (
            <p key={index} className="as-written">
              <Clock at={at} />, {duration(ms)}: <strong>{status}</strong> {error ?? reply}
            </p>
          ))}
          <Code text={typeof body === 'string' ? body : JSON.stringify(body, null, 2)} />
        </>
      )}
    </Loaded>
  );
}

async function replayFailed(muster: MusterClient, { kind, id }: Props): Promise<void> {
  let [total, after] = [0, undefined as string | undefined];
  do {
    const { replayed, continue_after } = await methodsOf(kind, muster).replayFailed(id, { after });
    [total, after] = [total + replayed, continue_after ?? undefined];
  } while (after !== undefined);
  toast(`${count(total, 'event')} will be sent again.`);
}

function Deliveries({ kind, id }: Props): ReactNode {
  const query = usePages(
    [kind, id, 'deliveries'],
    (muster, cursor, options) => methodsOf(kind, muster).deliveries(id, { cursor }, options),
    { everyMs: REFRESH_MS.busy },
  );
  const [shown, show] = useState<Delivery>();
  const columns: Column<Delivery>[] = [
    {
      title: 'Event',
      cell: (delivery) => (
        <button className="link" onClick={() => show(delivery)}>
          {delivery.type}
        </button>
      ),
    },
    { title: 'Status', cell: ({ status }) => <Badge tone={TONES[status]}>{sentence(status)}</Badge> },
    { title: 'Detail', looks: ['main', 'extra'], cell: ({ error, subject }) => error ?? subject },
    { title: 'Attempts', looks: ['number', 'extra'], cell: ({ attempts }) => attempts.length },
    { title: 'When', looks: ['number', 'extra'], cell: ({ created_at }) => <Ago at={created_at} /> },
    actionsColumn(
      (delivery) =>
        delivery.status !== 'pending' && (
          <Action
            icon={RotateCw}
            label="Send it again"
            tone="quiet"
            run={(muster) => methodsOf(kind, muster).replay(id, delivery.id)}
          />
        ),
    ),
  ];
  return (
    <Card
      title="Deliveries"
      actions={
        <Action icon={RotateCw} run={(muster) => replayFailed(muster, { kind, id })}>
          Resend all that failed
        </Action>
      }
      flush
    >
      <Paged query={query} empty={<Empty title="Nothing has been sent" />}>
        {(rows) => (
          <Table label="Deliveries" columns={columns} rows={rows} keyOf={(delivery) => delivery.id} />
        )}
      </Paged>
      {shown && (
        <Dialog title={shown.type} onClose={() => show(undefined)}>
          <Attempts kind={kind} id={id} deliveryId={shown.id} />
        </Dialog>
      )}
    </Card>
  );
}

export function DestinationPage({ kind, id }: Props): ReactNode {
  const [, navigate] = useLocation();
  const query = useRead([kind, id], (muster, options) => methodsOf(kind, muster).get(id, options), {
    everyMs: REFRESH_MS.calm,
  });
  const actionsOf = ({ enabled }: Destination): ReactNode => (
    <>
      <DialogAction
        icon={Trash2}
        isFinal
        title="Delete it, and its log?"
        submitLabel="Delete it"
        submit={(muster) => methodsOf(kind, muster).remove(id)}
        onDone={() => navigate('/integrations')}
      >
        Delete
      </DialogAction>
      {kind === 'webhooks' && <Rotate id={id} />}
      <Action icon={Power} run={(muster) => methodsOf(kind, muster).change(id, { enabled: !enabled })}>
        {enabled ? 'Turn off' : 'Turn on'}
      </Action>
      <Action icon={Send} tone="primary" run={(muster) => methodsOf(kind, muster).test(id)}>
        Send a test
      </Action>
    </>
  );
  return (
    <Loaded query={query}>
      {(one) => (
        <Page
          title={targetOf(one)}
          badge={<StateBadge of={one} />}
          about={one.events.join(', ')}
          parent={['Integrations', '/integrations']}
          actions={actionsOf(one)}
        >
          {one.disabled_reason && <Notice tone="warning">{one.disabled_reason}</Notice>}
          {one.failure && (
            <Notice tone="warning">
              {one.failure.error} {one.failure.remedy}
            </Notice>
          )}
          <Deliveries kind={kind} id={id} />
        </Page>
      )}
    </Loaded>
  );
}
