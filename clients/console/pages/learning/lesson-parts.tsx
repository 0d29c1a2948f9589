/** What lessons, notes and experience have in common. */
import { Pencil, Pin, PinOff, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MusterClient } from '../../../sdk/index.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Field, textIn } from '../../ui/field.js';
import { TaskLink } from '../../ui/links.js';

const TEACHERS_SHOWN = 3;

export function TextField({ text }: { text?: string }): ReactNode {
  return (
    <Field label="What the agent should know">
      <textarea name="text" rows={4} required defaultValue={text} />
    </Field>
  );
}

interface Teacher {
  readonly task_id: string;
  readonly subtask_id?: string | null;
}

export function TaughtBy({ tasks }: { tasks: readonly Teacher[] }): ReactNode {
  const distinct = [...new Map(tasks.map((one) => [one.task_id, one])).values()];
  if (distinct.length === 0) return null;
  return (
    <>
      <span>Taught by</span>
      {distinct.slice(0, TEACHERS_SHOWN).map(({ task_id, subtask_id }) => (
        <TaskLink key={task_id} id={task_id} subtask={subtask_id} />
      ))}
      {distinct.length > TEACHERS_SHOWN && `and ${distinct.length - TEACHERS_SHOWN} more`}
    </>
  );
}

export function PinAction({
  pinned,
  set,
}: {
  pinned: boolean;
  set: (muster: MusterClient, pinned: boolean) => Promise<unknown>;
}): ReactNode {
  return (
    <Action
      icon={pinned ? PinOff : Pin}
      label={pinned ? 'Unpin' : 'Pin'}
      tone="quiet"
      run={(muster) => set(muster, !pinned)}
    />
  );
}

export function ForgetAction({
  text,
  run,
}: {
  text: string;
  run: (muster: MusterClient) => Promise<unknown>;
}): ReactNode {
  return (
    <DialogAction
      icon={Trash2}
      label="Delete"
      tone="quiet"
      isFinal
      title="Delete this?"
      text={text}
      submitLabel="Delete it"
      submit={run}
    />
  );
}

interface ActionsProps {
  readonly lesson: { readonly text: string; readonly pinned: boolean };
  readonly edit: (muster: MusterClient, change: { text?: string; pinned?: boolean }) => Promise<unknown>;
  readonly remove: (muster: MusterClient) => Promise<unknown>;
}

export function LessonActions({ lesson: { text, pinned }, edit, remove }: ActionsProps): ReactNode {
  return (
    <>
      <PinAction pinned={pinned} set={(muster, next) => edit(muster, { pinned: next })} />
      <DialogAction
        icon={Pencil}
        label="Edit"
        tone="quiet"
        title="Edit the text"
        fields={<TextField text={text} />}
        submitLabel="Save"
        submit={(muster, form) => edit(muster, { text: textIn(form, 'text') })}
      />
      <ForgetAction text={text} run={remove} />
    </>
  );
}

/** One thing that was learned: its text, a line of small print, and its buttons. */
export function Entry({
  children,
  about,
  actions,
}: {
  children: ReactNode;
  about: ReactNode;
  actions: ReactNode;
}): ReactNode {
  return (
    <li className="entry row wrap">
      <div className="grow">
        <div className="as-written">{children}</div>
        <div className="row wrap muted small">{about}</div>
      </div>
      <div className="row">{actions}</div>
    </li>
  );
}
