import { RotateCw, Share } from 'lucide-react';
import type { ReactNode } from 'react';
import { isFinished, type Task } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { Action, DialogAction } from '../../ui/action.js';
import { StatusBadge } from '../../ui/badge.js';
import { Field, Options, pairsIn, textIn } from '../../ui/field.js';
import { Card } from '../../ui/page.js';

/** Shown only where there is something to publish, or a publication. */
export function Publications({ task }: { task: Task }): ReactNode {
  const mayPublish = task.package !== null && isFinished(task);
  const services = useRead(['integration-names'], (muster, options) => muster.listIntegrations(options), {
    enabled: mayPublish,
  });
  const names = mayPublish ? (services.data?.items.map(({ name }) => name) ?? []) : [];
  if (task.publications.length + names.length === 0) return null;

  const fields = (
    <>
      <Field label="To">
        <select name="to">
          <Options of={names} />
        </select>
      </Field>
      <Field label="Options" hint="Optional. One name=value a line.">
        <textarea name="options" className="mono" rows={2} />
      </Field>
    </>
  );
  const publish = names.length > 0 && (
    <DialogAction
      icon={Share}
      title="Publish the package"
      fields={fields}
      submitLabel="Publish it"
      submit={async (muster, form) =>
        muster.publishTask(task.id, { to: textIn(form, 'to'), options: pairsIn(form, 'options') })
      }
    >
      Publish
    </DialogAction>
  );
  return (
    <Card title="Published" actions={publish}>
      {task.publications.length === 0 && <p className="muted">Nowhere yet.</p>}
      {task.publications.map(({ to, status, url, error, subtask_id }, index) => (
        <div key={index} className="row wrap">
          <StatusBadge status={status} />
          <strong>{to}</strong>
          <span className="grow">
            {url ? (
              <a href={url} target="_blank" rel="noopener noreferrer">
                {url}
              </a>
            ) : (
              error
            )}
          </span>
          {status === 'failed' && subtask_id && (
            <Action icon={RotateCw} run={(muster) => muster.retrySubtask(task.id, subtask_id)}>
              Retry
            </Action>
          )}
        </div>
      ))}
    </Card>
  );
}
