import { Eraser } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Skill, SkillDetail } from '../../../sdk/index.js';
import { REFRESH_MS, usePages, useRead } from '../../api/queries.js';
import { DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Fold } from '../../ui/code.js';
import { Meter } from '../../ui/facts.js';
import { useParam } from '../../ui/filters.js';
import { dollars, duration, number, percent, sentence } from '../../ui/format.js';
import { AgentLink, TaskLink } from '../../ui/links.js';
import { Loaded, Paged } from '../../ui/loaded.js';
import { Card } from '../../ui/page.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';
import { PinAction } from './lesson-parts.js';

type Standing = Skill['agents'][number];

const TRIAL_COLUMNS: readonly Column<SkillDetail['taught_by'][number]>[] = [
  { title: 'Task', cell: ({ task_id, subtask_id }) => <TaskLink id={task_id} subtask={subtask_id} /> },
  { title: 'Agent', cell: ({ agent }) => agent },
  {
    title: 'Outcome',
    looks: ['main'],
    cell: ({ outcome, why }) => <span title={why}>{sentence(outcome)}</span>,
  },
  { title: 'When', looks: ['number', 'extra'], cell: ({ at }) => <Ago at={at} /> },
];

function SkillRecord({ name }: { name: string }): ReactNode {
  const query = useRead(['skills', name], (muster, options) => muster.getSkill(name, options), {
    everyMs: REFRESH_MS.calm,
  });
  const columns: Column<Standing>[] = [
    { title: 'Agent', cell: ({ agent }) => <AgentLink name={agent} /> },
    {
      title: 'Success',
      looks: ['main'],
      cell: ({ success }) =>
        success === null ? 'Not measured' : <Meter share={success}>{percent(success)}</Meter>,
    },
    { title: 'Trials', looks: ['number'], cell: ({ trials }) => number(trials) },
    {
      title: 'Time',
      looks: ['number', 'extra'],
      cell: ({ seconds }) => seconds !== null && duration(seconds * 1_000),
    },
    {
      title: 'Cost',
      looks: ['number', 'extra'],
      cell: ({ cost_usd }) => cost_usd !== null && dollars(cost_usd),
    },
    actionsColumn(({ agent }) => (
      <PinAction
        pinned={query.data?.pinned === agent}
        set={(muster, pinned) => muster.setSkill(name, { pinned: pinned ? agent : null })}
      />
    )),
  ];
  const reset = (
    <DialogAction
      icon={Eraser}
      isFinal
      title={`Forget the record of ${name}?`}
      text="Its agents start level again."
      submitLabel="Forget it"
      submit={(muster) => muster.resetSkill(name)}
    >
      Reset
    </DialogAction>
  );
  return (
    <Card title={name} actions={reset} flush>
      <Loaded query={query}>
        {({ agents, reason, taught_by }) => (
          <>
            <Table
              label={`Agents with the skill ${name}`}
              columns={columns}
              rows={agents}
              keyOf={({ agent }) => agent}
            />
            <div className="padded stack">
              <p className="muted">{reason}</p>
              {taught_by.length > 0 && (
                <Fold title="The tasks that taught it">
                  <Table label="Trials" columns={TRIAL_COLUMNS} rows={taught_by} />
                </Fold>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function SkillsTab(): ReactNode {
  const skills = usePages(['skill-list'], (muster, cursor, options) =>
    muster.listSkills({ cursor }, options),
  );
  const [chosen, choose] = useParam('skill');
  const shown = chosen ?? skills.data?.[0]?.name;
  const columns: Column<Skill>[] = [
    {
      title: 'Skill',
      cell: ({ name }) => (
        <button className="link" onClick={() => choose(name)}>
          {name}
        </button>
      ),
    },
    {
      title: 'Goes to',
      looks: ['main'],
      cell: ({ choice, pinned }) => (
        <>
          {choice} {pinned && <Badge tone="info">Pinned</Badge>}
        </>
      ),
    },
    { title: 'Agents', looks: ['number'], cell: ({ agents }) => agents.length },
  ];
  return (
    <div className="with-list">
      <Card flush>
        <Paged query={skills} empty={null}>
          {(rows) => (
            <Table
              label="Skills"
              columns={columns}
              rows={rows}
              keyOf={({ name }) => name}
              isSelected={({ name }) => name === shown}
            />
          )}
        </Paged>
      </Card>
      {shown && <SkillRecord key={shown} name={shown} />}
    </div>
  );
}
