import { Star } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Task } from '../../../sdk/index.js';
import { useSession } from '../../api/session.js';
import { DialogAction } from '../../ui/action.js';
import { Checkbox, Field, numberIn, optionalTextIn } from '../../ui/field.js';

const SCORES = ['Useless', 'Poor', 'Fair', 'Good', 'Excellent'];

export function RateAction({ task }: { task: Task }): ReactNode {
  const { key } = useSession().project;
  const mine = task.ratings.find(({ key_id }) => key_id === key.id);
  const fields = (
    <>
      <Field label="Score">
        <select name="score" defaultValue={mine?.score ?? 4}>
          {SCORES.map((word, index) => (
            <option key={word} value={index + 1}>
              {index + 1}: {word}
            </option>
          ))}
        </select>
      </Field>
      <Field
        label="Comment"
        hint={
          task.teaches
            ? 'It becomes a lesson for later tasks.'
            : 'This task began with learning off, so it teaches nothing.'
        }
      >
        <textarea name="comment" rows={3} defaultValue={mine?.comment ?? ''} />
      </Field>
      {task.teaches && (
        <Checkbox name="project" checked={mine?.scope === 'project'}>
          Teach the whole project, not only this key's tasks
        </Checkbox>
      )}
    </>
  );
  return (
    <DialogAction
      icon={Star}
      title="Rate this task"
      fields={fields}
      submitLabel="Save the rating"
      submit={(muster, form) =>
        muster.rateTask(task.id, {
          score: numberIn(form, 'score') ?? 0,
          comment: optionalTextIn(form, 'comment'),
          scope: form.has('project') ? 'project' : 'key',
        })
      }
    >
      {mine ? `Rated ${mine.score}` : 'Rate'}
    </DialogAction>
  );
}
