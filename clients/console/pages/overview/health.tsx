import type { ReactNode } from 'react';
import type { Diagnosis, Runner, Status } from '../../../sdk/index.js';
import { REFRESH_MS, useRead } from '../../api/queries.js';
import { Badge } from '../../ui/badge.js';
import { Fold } from '../../ui/code.js';
import { count, sentence } from '../../ui/format.js';
import { TaskLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Card } from '../../ui/page.js';
import { Ago } from '../../ui/time.js';

const CHECKS = { ok: ['good', 'OK'], warning: ['warning', 'Warning'], failed: ['bad', 'Failed'] } as const;
const BREAKERS = {
  closed: ['good', 'Serving'],
  throttled: ['warning', 'Throttled'],
  open: ['bad', 'Open'],
} as const;

function Line({ name, badge, children }: { name: string; badge: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div>
      <div className="row">
        <span className="strong clip grow">{name}</span>
        {badge}
      </div>
      <div className="muted small">{children}</div>
    </div>
  );
}

function CheckLine({ name, status, detail, remedy }: Diagnosis): ReactNode {
  const [tone, label] = CHECKS[status];
  return (
    <Line key={name} name={sentence(name)} badge={<Badge tone={tone}>{label}</Badge>}>
      {detail} {remedy}
    </Line>
  );
}

function Checks({ of }: { of: readonly Diagnosis[] }): ReactNode {
  const passing = of.filter(({ status }) => status === 'ok');
  return (
    <>
      {of.filter(({ status }) => status !== 'ok').map(CheckLine)}
      <Fold
        title={
          <>
            <span className="clip grow">
              {passing.length} of {count(of.length, 'check')} pass
            </span>
            {passing.length === of.length && <Badge tone="good">OK</Badge>}
          </>
        }
      >
        {passing.map(CheckLine)}
      </Fold>
    </>
  );
}

function BreakerLine({
  model,
  state,
  since,
  reason,
  slots,
  worked_at,
}: Status['breakers'][number]): ReactNode {
  const [tone, label] = BREAKERS[state];
  return (
    <Line key={model} name={model} badge={<Badge tone={tone}>{label}</Badge>}>
      {since && (
        <>
          Began <Ago at={since} />.{' '}
        </>
      )}
      {reason} {slots !== null && `At most ${count(slots, 'call')} at once. `}
      {worked_at && (
        <>
          Last seen working <Ago at={worked_at} />
        </>
      )}
    </Line>
  );
}

function RunnerLine({ name, online, seen_at, slots, runs, labels }: Runner): ReactNode {
  return (
    <Line
      key={name}
      name={name}
      badge={<Badge tone={online ? 'good' : 'neutral'}>{online ? 'Online' : 'Offline'}</Badge>}
    >
      {runs.length} of {count(slots, 'slot')} in use. {labels.length > 0 && `Offers ${labels.join(', ')}. `}
      Seen <Ago at={seen_at} />
      {runs.map(({ run_id, task_id, subtask_id, activity }) => (
        <div key={run_id}>
          <TaskLink id={task_id} subtask={subtask_id}>
            {subtask_id}
          </TaskLink>{' '}
          {activity}
        </div>
      ))}
    </Line>
  );
}

export function Health(): ReactNode {
  const everyMs = REFRESH_MS.calm;
  const status = useRead(['status'], (muster, options) => muster.getStatus(options), { everyMs });
  const runners = useRead(['runners'], (muster, options) => muster.listRunners(options), { everyMs });
  return (
    <div className="columns">
      <Card title="Health">
        <Loaded query={status}>{({ checks }) => <Checks of={checks} />}</Loaded>
      </Card>
      <Card title="Model breakers">
        <Loaded query={status}>
          {({ breakers }) =>
            breakers.length > 0 ? (
              breakers.map(BreakerLine)
            ) : (
              <p className="muted">No model has been called yet.</p>
            )
          }
        </Loaded>
      </Card>
      <Card title="Runners">
        <Loaded query={runners}>
          {({ items }) =>
            items.length > 0 ? (
              items.map(RunnerLine)
            ) : (
              <p className="muted">
                None. <code>muster runner</code> lends a machine, for outside agents and for checks that need
                it.
              </p>
            )
          }
        </Loaded>
      </Card>
    </div>
  );
}
