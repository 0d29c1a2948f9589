import { useRef, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { parseCheck } from '../../../cli/input/check.js';
import type { Task, TaskRequest } from '../../../sdk/index.js';
import { Fold } from '../../ui/code.js';
import { Checkbox, Field, numberIn, textIn } from '../../ui/field.js';
import { Form } from '../../ui/form.js';
import { pathOf } from '../../ui/links.js';
import { BudgetFields, budgetIn } from './budget-fields.js';
import { FilePicker } from './file-picker.js';
import { readFiles, type Picked } from './read-files.js';

interface Props {
  /** The fields that say what is to be done, and what they add to the request. */
  readonly children: ReactNode;
  readonly workIn: (form: FormData) => TaskRequest;
  readonly buttons?: ReactNode;
  readonly options?: ReactNode;
}

function termsIn(form: FormData): Partial<TaskRequest> {
  const commands = textIn(form, 'checks')
    .split('\n')
    .filter((line) => line.trim());
  const { max_tokens, max_usd } = budgetIn(form);
  const approvals = (['plan', 'package'] as const).filter((what) => form.has(what));
  return {
    checks: commands.length > 0 ? commands.map(parseCheck) : undefined,
    budget: { max_tokens, max_usd: max_usd ?? undefined },
    max_parallel: numberIn(form, 'max_parallel'),
    paused: form.has('paused'),
    // What is not asked for is left out, so that a workflow's own terms stand.
    approvals: approvals.length > 0 ? approvals : undefined,
    parameters: form.has('allow_unchecked') ? { allow_unchecked: true } : undefined,
  };
}

/** The files, checks and budget of any new task. */
export function StartForm({ children, workIn, buttons, options }: Props): ReactNode {
  const [, navigate] = useLocation();
  const [picked, setPicked] = useState<readonly Picked[]>([]);
  const sent = useRef({ body: '', idempotencyKey: '' });

  return (
    <Form<Task>
      submitLabel="Start the task"
      buttons={buttons}
      onDone={({ id }) => navigate(pathOf('tasks', id))}
      submit={async (muster, form) => {
        const request = { ...termsIn(form), ...workIn(form), files: await readFiles(picked) };
        // Pressing again after a lost reply must not start the same task twice.
        const body = JSON.stringify(request);
        if (body !== sent.current.body) sent.current = { body, idempotencyKey: crypto.randomUUID() };
        return muster.createTask(request, { idempotencyKey: sent.current.idempotencyKey });
      }}
    >
      {children}
      <FilePicker picked={picked} onChange={setPicked} />
      <Field
        label="Checks"
        hint="One command a line. Each must pass in the sandbox before any file is released."
      >
        <textarea name="checks" className="mono" rows={2} placeholder="node --test" spellCheck={false} />
      </Field>
      <BudgetFields />
      <Fold title="More options" keepsContent>
        <Checkbox name="plan">Ask me to approve the plan</Checkbox>
        <Checkbox name="package">Ask me before releasing the files</Checkbox>
        <Checkbox name="paused">Start paused, to step through it</Checkbox>
        <Checkbox name="allow_unchecked">Release code that has no checks, on review alone</Checkbox>
        {options}
        <Field label="Most subtasks at once">
          <input name="max_parallel" type="number" min={1} max={1_000} placeholder="16" />
        </Field>
      </Fold>
    </Form>
  );
}
