import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { KEY_ROLES } from '../../../../shared/access/roles.js';
import type { AuditEntry, IssuedKey, Key, MusterClient } from '../../../sdk/index.js';
import { connect } from '../../api/connection.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { useSession } from '../../api/session.js';
import { DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Field, numberIn, optionalTextIn, Options, textIn } from '../../ui/field.js';
import { TaskLink } from '../../ui/links.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty, Page } from '../../ui/page.js';
import { SecretDialog } from '../../ui/secret.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';

async function createKey(session: MusterClient, form: FormData, project: string): Promise<IssuedKey> {
  const own = optionalTextIn(form, 'own');
  const muster = own ? connect(own) : session;
  if (own && (await muster.getProject()).name !== project)
    throw new Error(`Your key is not for the project ${project}.`);
  return muster.createKey({
    name: textIn(form, 'name'),
    role: KEY_ROLES.find((role) => role === form.get('role')) ?? 'viewer',
    requests_per_minute: numberIn(form, 'rate'),
  });
}

function NewKey(): ReactNode {
  const { project } = useSession();
  const [issued, setIssued] = useState<IssuedKey>();
  const fields = (
    <>
      <Field label="Name" hint="Who or what will hold it. The audit log shows this.">
        <input name="name" required />
      </Field>
      <div className="columns">
        <Field label="Role">
          <select name="role" defaultValue="operator">
            <Options of={KEY_ROLES} />
          </select>
        </Field>
        <Field label="Most requests a minute">
          <input name="rate" type="number" min={1} placeholder="No limit" />
        </Field>
      </div>
      <Field
        label="Your own key"
        hint="Needed for a lasting key, and not kept. Without it, the new key expires with this session."
      >
        <input name="own" type="password" autoComplete="off" />
      </Field>
    </>
  );
  return (
    <>
      <DialogAction
        icon={Plus}
        tone="primary"
        needs="admin"
        title="New key"

        fields={fields}
        submitLabel="Make the key"
        submit={(muster, form) => createKey(muster, form, project.name)}
        onDone={setIssued}
      >
        New key
      </DialogAction>
      {issued && (
        <SecretDialog
          title={`The key for ${issued.name}`}
          secret={issued.secret}
          onClose={() => setIssued(undefined)}
        />
      )}
    </>
  );
}

function stateOf({ revoked_at, expires_at }: Key): 'Revoked' | 'Expired' | 'Active' {
  if (revoked_at) return 'Revoked';
  return expires_at && Date.parse(expires_at) <= Date.now() ? 'Expired' : 'Active';
}

const KEY_COLUMNS: readonly Column<Key>[] = [
  { title: 'Name', looks: ['main'], cell: ({ name }) => name },
  { title: 'Role', cell: ({ role }) => role },
  {
    title: 'State',
    cell: (key) => <Badge tone={stateOf(key) === 'Active' ? 'good' : 'neutral'}>{stateOf(key)}</Badge>,
  },
  {
    title: 'Expires',
    looks: ['number', 'extra'],
    cell: ({ expires_at }) => (expires_at ? <Ago at={expires_at} /> : 'Never'),
  },
  { title: 'Made', looks: ['number', 'extra'], cell: ({ created_at }) => <Ago at={created_at} /> },
  actionsColumn(
    (key) =>
      stateOf(key) === 'Active' && (
        <DialogAction
          needs="admin"
          tone="quiet"
          isFinal
          title={`Revoke the key of ${key.name}?`}
          text="It is refused from now on, and so are the sessions that it began."
          submitLabel="Revoke it"
          submit={(muster) => muster.revokeKey(key.id)}
        >
          Revoke
        </DialogAction>
      ),
  ),
];

function Outcome({ status }: Pick<AuditEntry, 'status'>): ReactNode {
  if (status === null) return <Badge>Unknown</Badge>;
  return status < 400 ? <Badge tone="good">Done</Badge> : <Badge tone="bad">Refused, {status}</Badge>;
}

function Target({ target: { task_id, ...others }, result_id, action }: AuditEntry): ReactNode {
  const task = task_id ?? (action === 'createTask' ? result_id : null);
  return (
    <>
      {task && <TaskLink id={task} />} {Object.values(others).join(' ')}
    </>
  );
}

const AUDIT_COLUMNS: readonly Column<AuditEntry>[] = [
  { title: 'Action', cell: ({ action }) => <code>{action}</code> },
  { title: 'By', looks: ['extra'], cell: ({ key }) => key?.name ?? 'An agent' },
  { title: 'On', looks: ['main', 'extra'], cell: Target },
  { title: 'Outcome', cell: Outcome },
  { title: 'When', looks: ['number'], cell: ({ at }) => <Ago at={at} /> },
];

export function AccessPage(): ReactNode {
  const keys = usePages(['keys'], (muster, cursor, options) => muster.listKeys({ cursor }, options));
  const audit = usePages(
    ['audit'],
    (muster, cursor, options) => muster.listAudit({ cursor, limit: 25 }, options),
    { everyMs: REFRESH_MS.calm },
  );
  return (
    <Page title="Keys and audit" actions={<NewKey />}>
      <Card title="Keys" flush>
        <Paged
          query={keys}
          empty={
            <Empty
              title="No keys but the deployment's own"
              text="Give each person and program a key of its own, with the least role that it needs."
            />
          }
        >
          {(rows) => <Table label="Keys" columns={KEY_COLUMNS} rows={rows} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
      <Card title="Audit log" flush>
        <Paged query={audit} empty={<Empty title="Nothing has been changed" />}>
          {(rows) => <Table label="Audit log" columns={AUDIT_COLUMNS} rows={rows} />}
        </Paged>
      </Card>
    </Page>
  );
}
