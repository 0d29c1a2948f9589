import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { useMay } from '../../api/session.js';
import { DialogAction } from '../../ui/action.js';
import { Field, optionalTextIn, textIn } from '../../ui/field.js';
import { sentence } from '../../ui/format.js';
import { pathOf } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty, Page } from '../../ui/page.js';
import { SecretDialog } from '../../ui/secret.js';
import { Table, type Column } from '../../ui/table.js';
import { StateBadge } from './destination-page.js';
import { methodsOf, targetOf, type Destination, type DestinationKind } from './destinations.js';
import { SECRET_HINT, ServicesCard } from './services-card.js';

function AddWebhook(): ReactNode {
  const [secret, setSecret] = useState<string>();
  const fields = (
    <>
      <Field label="Address">
        <input name="url" type="url" required placeholder="https://example.com/muster" />
      </Field>
      <Field label="Events" hint="Types or families, between commas. Default: all.">
        <input name="events" placeholder="task.completed, escalation.*" spellCheck={false} />
      </Field>
    </>
  );
  return (
    <>
      <DialogAction
        icon={Plus}
        title="Add a webhook"
        fields={fields}
        submitLabel="Add it"
        submit={(muster, form) =>
          muster.createWebhook({
            url: textIn(form, 'url'),
            events: optionalTextIn(form, 'events')
              ?.split(/[\s,]+/)
              .filter(Boolean),
          })
        }
        onDone={(webhook) => setSecret(webhook.secret)}
      >
        Add a webhook
      </DialogAction>
      {secret && (
        <SecretDialog title="Its signing secret" secret={secret} onClose={() => setSecret(undefined)} />
      )}
    </>
  );
}

function AddChannel(): ReactNode {
  const fields = (
    <>
      <Field label="Secret that holds a Slack webhook's address" hint={SECRET_HINT}>
        <input name="slack" placeholder="INTEGRATION_SLACK" spellCheck={false} />
      </Field>
      <Field label="Or an email address" hint="Email goes through SNS, in AWS.">
        <input name="email" type="email" />
      </Field>
    </>
  );
  return (
    <DialogAction
      icon={Plus}
      title="Add a channel"
      fields={fields}
      submitLabel="Add and test it"
      submit={(muster, form) =>
        muster.createChannel({
          slack_secret: optionalTextIn(form, 'slack'),
          email: optionalTextIn(form, 'email'),
        })
      }
    >
      Add a channel
    </DialogAction>
  );
}

function Destinations({
  kind,
  about,
  children,
}: {
  kind: DestinationKind;
  about: string;
  children: ReactNode;
}): ReactNode {
  const query = usePages(
    [kind],
    (muster, cursor, options) => methodsOf(kind, muster).list({ cursor }, options),
    { everyMs: REFRESH_MS.calm },
  );
  const columns: Column<Destination>[] = [
    {
      title: 'Sent to',
      looks: ['main'],
      cell: (one) => <Link href={pathOf('integrations', kind, one.id)}>{targetOf(one)}</Link>,
    },
    {
      title: 'Events',
      looks: ['extra'],
      cell: ({ events }) => <code title={events.join(', ')}>{events.join(', ')}</code>,
    },
    { title: 'State', cell: (one) => <StateBadge of={one} /> },
  ];
  return (
    <Card title={sentence(kind)} actions={children} flush>
      <Paged query={query} empty={<Empty title={`No ${kind}`} text={about} />}>
        {(rows) => <Table label={sentence(kind)} columns={columns} rows={rows} keyOf={({ id }) => id} />}
      </Paged>
    </Card>
  );
}

export function IntegrationsPage(): ReactNode {
  return (
    <Page title="Integrations">
      <ServicesCard />
      {useMay('admin') && (
        <>
          <Destinations
            kind="notifications"
            about="Hear of questions, budget warnings and finished tasks, in Slack or by email."
          >
            <AddChannel />
          </Destinations>
          <Destinations kind="webhooks" about="Have events sent to a server of yours, signed and retried.">
            <AddWebhook />
          </Destinations>
        </>
      )}
    </Page>
  );
}
