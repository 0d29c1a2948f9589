import { Check, Download, Lightbulb, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Lesson, MusterClient } from '../../../sdk/index.js';
import { REFRESH_MS, usePages } from '../../api/queries.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Checkbox, Field, optionalTextIn, textIn } from '../../ui/field.js';
import { ChoiceFilter, SearchFilter, useChoice, useParam, useSettled } from '../../ui/filters.js';
import { revealed, sentence } from '../../ui/format.js';
import { Paged } from '../../ui/loaded.js';
import { Card, Empty } from '../../ui/page.js';
import { Ago } from '../../ui/time.js';
import { AgentFilter, AgentSelect } from '../agents/agent-select.js';
import { Entry, LessonActions, TaughtBy, TextField } from './lesson-parts.js';

const STATUSES = ['proposed', 'active'] as const;
const WORDS = {
  feedback: {
    noun: 'lesson',
    empty: 'Review findings, approvals and your ratings of tasks become lessons for later ones.',
  },
  memory: {
    noun: 'note',
    empty: 'Each agent keeps notes from one task to the next, and is given those that bear on its work.',
  },
};

function LessonEntry({ lesson }: { lesson: Lesson }): ReactNode {
  const { id, text, agent, key_id, status, held_because, pinned, source, taught_by, updated_at } = lesson;
  const about = (
    <>
      {status === 'proposed' && <Badge tone="warning">Proposed</Badge>}
      {pinned && <Badge tone="info">Pinned</Badge>}
      <Badge>{agent ?? 'Every author'}</Badge>
      {key_id && <Badge>Only for the key {key_id}</Badge>}
      <span>
        {sentence(source)}, <Ago at={updated_at} />
      </span>
      <TaughtBy tasks={taught_by} />
      {status === 'proposed' && <span>{held_because}</span>}
    </>
  );
  const actions = (
    <>
      {status === 'proposed' && (
        <Action icon={Check} run={(muster) => muster.approveLesson(id, { text })}>
          Approve
        </Action>
      )}
      <LessonActions
        lesson={lesson}
        edit={(muster, change) => muster.editLesson(id, change)}
        remove={(muster) => muster.deleteLesson(id)}
      />
    </>
  );
  return (
    <Entry about={about} actions={actions}>
      {revealed(text)}
    </Entry>
  );
}

function AddAction({ kind }: Pick<Lesson, 'kind'>): ReactNode {
  const title = `Add a ${WORDS[kind].noun}`;
  const fields = (
    <>
      <TextField />
      <Field label="For">
        <AgentSelect name="agent" initial="" otherwise="Every author" />
      </Field>
      <Checkbox name="pinned">Pin it, so that it is given whatever the task</Checkbox>
    </>
  );
  return (
    <DialogAction
      icon={Plus}
      title={title}
      fields={fields}
      submitLabel="Save"
      submit={(muster, form) =>
        muster.addLesson({
          kind,
          text: textIn(form, 'text'),
          agent: optionalTextIn(form, 'agent'),
          pinned: form.has('pinned'),
        })
      }
    >
      {title}
    </DialogAction>
  );
}

async function saveMemory(muster: MusterClient, agent: string): Promise<void> {
  const { markdown } = await muster.exportMemory(agent);
  const href = URL.createObjectURL(new Blob([markdown], { type: 'text/markdown' }));
  Object.assign(document.createElement('a'), { href, download: `${agent}-memory.md` }).click();
  URL.revokeObjectURL(href);
}

export function LessonsTab({ kind }: Pick<Lesson, 'kind'>): ReactNode {
  const [agent] = useParam('agent');
  const filter = {
    kind,
    agent,
    status: useChoice('status', STATUSES),
    task_id: useParam('task')[0],
    q: useSettled(useParam('search')[0]),
  };
  const lessons = usePages(
    ['lessons', filter],
    (muster, cursor, options) => muster.listLessons({ ...filter, cursor }, options),
    { everyMs: REFRESH_MS.calm },
  );
  const { noun, empty } = WORDS[kind];
  return (
    <>
      <div className="row wrap">
        <SearchFilter label={`Search ${noun}s`} />
        <AgentFilter />
        <ChoiceFilter name="status" label="Status" otherwise="Any status" choices={STATUSES} />
        <span className="grow" />
        {kind === 'memory' && agent && (
          <Action icon={Download} needs="viewer" run={(muster) => saveMemory(muster, agent)}>
            Export as Markdown
          </Action>
        )}
        <AddAction kind={kind} />
      </div>
      <Card flush>
        <Paged query={lessons} empty={<Empty icon={Lightbulb} title={`No ${noun}s here`} text={empty} />}>
          {(items) => (
            <ul className="plain">
              {items.map((lesson) => (
                <LessonEntry key={lesson.id} lesson={lesson} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </>
  );
}
