import { GraduationCap, Plus, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ExperienceSummary, ExperienceVersion } from '../../../sdk/index.js';
import { usePages, useRead } from '../../api/queries.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Command } from '../../ui/code.js';
import { Diff } from '../../ui/diff.js';
import { Field, textIn } from '../../ui/field.js';
import { useParam } from '../../ui/filters.js';
import { revealed } from '../../ui/format.js';
import { Loaded, Paged } from '../../ui/loaded.js';
import { Card, Empty } from '../../ui/page.js';
import { actionsColumn, Table, type Column } from '../../ui/table.js';
import { Ago } from '../../ui/time.js';
import { AgentSelect } from '../agents/agent-select.js';
import { Entry, ForgetAction, LessonActions, TaughtBy, TextField } from './lesson-parts.js';

function Library({ adopted }: { adopted: ExperienceVersion | null }): ReactNode {
  const if_version = adopted?.version ?? 0;
  const actions = (
    <>
      {adopted && (
        <DialogAction
          icon={Undo2}
          title={`Leave version ${if_version}?`}
          text={
            adopted.base === null
              ? 'New tasks will have no library.'
              : `New tasks will have version ${adopted.base}.`
          }
          submitLabel="Roll it back"
          submit={(muster) => muster.rollBackExperienceVersion(if_version)}
        >
          Roll back
        </DialogAction>
      )}
      <DialogAction
        icon={Plus}
        title="Add to the library"
        fields={
          <>
            <TextField />
            <Field label="For">
              <AgentSelect name="agent" initial="code" />
            </Field>
          </>
        }
        submitLabel="Save a new version"
        submit={(muster, form) =>
          muster.addExperienceLesson({ agent: textIn(form, 'agent'), text: textIn(form, 'text'), if_version })
        }
      >
        Add
      </DialogAction>
    </>
  );
  return (
    <Card title={adopted ? `Version ${if_version}, in use` : 'The library'} actions={actions} flush>
      {!adopted?.lessons.length && (
        <Empty
          icon={GraduationCap}
          title="No experience is in use"
          text="Practice on problems with real checks builds it. A version is adopted only if it does no worse on problems that were held out."
        >
          <Command text="muster learn problems.jsonl" />
        </Empty>
      )}
      <ul className="plain">
        {adopted?.lessons.map((lesson) => (
          <Entry
            key={lesson.id}
            about={
              <>
                {lesson.pinned && <Badge tone="info">Pinned</Badge>}
                <Badge>{lesson.agent}</Badge>
                {!lesson.reviewed && <span>Written by a model.</span>}
                <TaughtBy
                  tasks={lesson.taught_by.flatMap(({ task_ids }) => task_ids.map((task_id) => ({ task_id })))}
                />
              </>
            }
            actions={
              <LessonActions
                lesson={lesson}
                edit={(muster, change) => muster.editExperienceLesson(lesson.id, { ...change, if_version })}
                remove={(muster) => muster.deleteExperienceLesson(lesson.id, { if_version })}
              />
            }
          >
            {revealed(lesson.text)}
          </Entry>
        ))}
      </ul>
    </Card>
  );
}

function Change({ version }: { version: number }): ReactNode {
  const query = useRead(['experience', 'diff', version], (muster, options) =>
    muster.diffExperienceVersion(version, {}, options),
  );
  const lines = (sign: string, lesson: { agent: string; text: string } | null): string[] =>
    lesson ? `${lesson.agent}: ${lesson.text}`.split('\n').map((line) => sign + line) : [];
  return (
    <Card title={`What version ${version} changed`} flush>
      <Loaded query={query}>
        {({ items }) => (
          <Diff
            diff={[
              '@@ -1 +1 @@',
              ...items.flatMap(({ before, after }) => [...lines('-', before), ...lines('+', after)]),
            ].join('\n')}
          />
        )}
      </Loaded>
    </Card>
  );
}

function trialOf({ trial, origin }: ExperienceSummary): string {
  if (!trial) return origin === 'edited' ? 'Edited by a person' : 'Not tried';
  return `${trial.before} → ${trial.after} of ${trial.pairs} passed, p = ${trial.p_value.toFixed(2)}`;
}

export function ExperienceTab(): ReactNode {
  const experience = useRead(['experience'], (muster, options) => muster.getExperience(options));
  const versions = usePages(['experience', 'versions'], (muster, cursor, options) =>
    muster.listExperienceVersions({ cursor }, options),
  );
  const [chosen, choose] = useParam('version');
  const inUse = experience.data?.adopted?.version ?? null;
  const columns: Column<ExperienceSummary>[] = [
    {
      title: 'Version',
      cell: ({ version, adopted }) => (
        <span className="row">
          <button className="link" onClick={() => choose(String(version))}>
            Version {version}
          </button>
          {adopted && <Badge tone="good">In use</Badge>}
        </span>
      ),
    },
    { title: 'Held-out result', cell: trialOf },
    { title: 'Note', looks: ['main', 'extra'], cell: ({ note }) => <span title={note}>{note}</span> },
    { title: 'Made', looks: ['number', 'extra'], cell: ({ created_at }) => <Ago at={created_at} /> },
    actionsColumn(
      ({ version, adopted, trial, base }) =>
        !adopted && (
          <>
            {trial && trial.after >= trial.before && base === inUse && (
              <Action run={(muster) => muster.adoptExperienceVersion(version)}>Adopt</Action>
            )}
            <ForgetAction
              text={`Version ${version} is deleted for good.`}
              run={(muster) => muster.deleteExperienceVersion(version)}
            />
          </>
        ),
    ),
  ];
  return (
    <>
      <Loaded query={experience}>{({ adopted }) => <Library adopted={adopted} />}</Loaded>
      <Paged query={versions} empty={null}>
        {(rows) => (
          <Card title="Versions" flush>
            <Table
              label="Versions"
              columns={columns}
              rows={rows}
              keyOf={({ version }) => version}
              isSelected={({ version }) => String(version) === chosen}
            />
          </Card>
        )}
      </Paged>
      {chosen && <Change version={Number(chosen)} />}
    </>
  );
}
