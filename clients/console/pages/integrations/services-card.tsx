import { Plus, Stethoscope, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Integration, MusterClient } from '../../../sdk/index.js';
import { usePages } from '../../api/queries.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Field, optionalTextIn, pairsIn, textIn } from '../../ui/field.js';
import { asText } from '../../ui/format.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty } from '../../ui/page.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';
import { toast } from '../../ui/toasts.js';

export const SECRET_HINT =
  'The name of a secret, never its value. Set it in .env, or in AWS with muster secrets set.';

async function check(muster: MusterClient, name: string): Promise<void> {
  const { status, detail, remedy } = await muster.checkIntegration(name);
  toast(status === 'ok' ? detail : new Error(`${detail} ${remedy ?? ''}`));
}

async function add(muster: MusterClient, form: FormData): Promise<void> {
  const kind = textIn(form, 'kind').trim();
  const name = optionalTextIn(form, 'name') ?? kind;
  if ((await muster.listIntegrations()).items.some((one) => one.name === name))
    throw new Error(`There is already an integration named ${name}. Give this one another name.`);
  const token = optionalTextIn(form, 'token');
  const auth = token ? ({ type: 'bearer', token } as const) : undefined;
  await muster.putIntegration(name, {
    kind,
    url: optionalTextIn(form, 'url'),
    auth,
    settings: pairsIn(form, 'settings'),
  });
  await check(muster, name).catch(toast);
}

const FIELDS = (
  <>
    <div className="columns">
      <Field label="Kind" hint="github, notion, or an adapter of your own.">
        <input name="kind" required spellCheck={false} />
      </Field>
      <Field label="Name" hint="Default: its kind.">
        <input name="name" spellCheck={false} />
      </Field>
    </div>
    <Field label="Secret that holds its token" hint={SECRET_HINT}>
      <input name="token" placeholder="INTEGRATION_GITHUB_TOKEN" spellCheck={false} />
    </Field>
    <Field label="Settings" hint="One name=value a line.">
      <textarea name="settings" className="mono" rows={2} placeholder="repository=acme/shop" />
    </Field>
    <Field label="Address" hint="Optional. For a server of your own.">
      <input name="url" type="url" />
    </Field>
  </>
);

const COLUMNS: readonly Column<Integration>[] = [
  { title: 'Name', cell: ({ name }) => name },
  { title: 'Kind', cell: ({ kind }) => kind },
  {
    title: 'Settings',
    looks: ['main', 'extra'],
    cell: ({ settings }) =>
      Object.entries(settings)
        .map(([name, value]) => `${name}=${asText(value)}`)
        .join(', '),
  },
  actionsColumn(({ name }) => (
    <>
      <Action icon={Stethoscope} run={(muster) => check(muster, name)}>
        Check
      </Action>
      <DialogAction
        icon={Trash2}
        label={`Remove ${name}`}
        tone="quiet"
        needs="admin"
        isFinal
        title={`Remove ${name}?`}
        text="Tasks and schedules that use it will fail to."
        submitLabel="Remove it"
        submit={(muster) => muster.deleteIntegration(name)}
      />
    </>
  )),
];

export function ServicesCard(): ReactNode {
  const services = usePages(['integrations'], (muster, _, options) => muster.listIntegrations(options));
  const action = (
    <DialogAction
      icon={Plus}
      needs="admin"
      title="Add a service"
      text="For authentication other than by a token, use muster integrations add."
      fields={FIELDS}
      submitLabel="Add and check it"
      submit={add}
    >
      Add a service
    </DialogAction>
  );
  return (
    <Card title="Services" actions={action} flush>
      <Paged
        query={services}
        empty={
          <Empty
            title="No services"
            text="Approved work can be published as a pull request or a Notion page."
          />
        }
      >
        {(rows) => <Table label="Services" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />}
      </Paged>
    </Card>
  );
}
