import { Eye, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Escalation, Task } from '../../../sdk/index.js';
import { useRead } from '../../api/queries.js';
import { useMay } from '../../api/session.js';
import { Action, DialogAction } from '../../ui/action.js';
import { Badge } from '../../ui/badge.js';
import { Button, ButtonLink } from '../../ui/button.js';
import { Field, textIn } from '../../ui/field.js';
import { Form } from '../../ui/form.js';
import { firstLine, revealed, sentence } from '../../ui/format.js';
import { pathOf, TaskLink } from '../../ui/links.js';
import { Markdown } from '../../ui/markdown.js';
import { Ago } from '../../ui/time.js';
import { BudgetAction, ShareAction } from '../task/task-actions.js';

type Kind = Escalation['kind'];

const FAILS_SUBTASK = 'The subtask will fail.';
/** What a dismissal does, for the kinds where it does not fail the task. */
const DISMISSALS: Partial<Record<Kind, string>> = {
  question: 'The agent will use its own judgement.',
  permission: 'The call will be denied.',
  refusal: FAILS_SUBTASK,
  stalled: FAILS_SUBTASK,
  unknown_outcome: FAILS_SUBTASK,
  runner: FAILS_SUBTASK,
};
/** The tab that shows what is being decided. */
const TO_SEE: Partial<Record<Kind, [tab: string, label: string]>> = {
  plan_approval: ['subtasks', 'See the plan'],
  package_approval: ['result', 'See the files'],
  gate: ['result', 'See the evidence'],
};

function Override({ id }: { id: string }): ReactNode {
  return (
    <DialogAction
      icon={ShieldOff}
      isFinal
      title="Release the files as they are?"
      text="The package will say that a person overrode the gate, and why."
      fields={
        <Field label="Reason">
          <textarea name="reason" rows={3} required />
        </Field>
      }
      submitLabel="Release them"
      submit={(muster, form) =>
        muster.resolveEscalation(id, { answer: textIn(form, 'reason'), override: true })
      }
    >
      Override the gate
    </DialogAction>
  );
}

function Answers({ escalation, task }: { escalation: Escalation; task: Task | undefined }): ReactNode {
  const { id, kind, scope, options, acknowledged, subtask_id } = escalation;
  const agent = task?.subtasks.find((one) => one.id === subtask_id)?.agent;
  const others = (
    <>
      {kind === 'gate' && <Override id={id} />}
      {scope === 'task' && task && <BudgetAction task={task}>Raise the budget</BudgetAction>}
      {scope === 'agent' && task && agent && <ShareAction task={task} agent={agent} />}
      {scope === 'project' && <ButtonLink href="/overview">See the project's budget</ButtonLink>}
      <span className="grow" />
      {!acknowledged && (
        <Action icon={Eye} tone="quiet" run={(muster) => muster.acknowledgeEscalation(id)}>
          Mark as seen
        </Action>
      )}
      <DialogAction
        tone="quiet"
        isFinal
        title="Dismiss it with no answer?"
        text={DISMISSALS[kind] ?? 'The task will fail.'}
        submitLabel="Dismiss it"
        submit={(muster) => muster.dismissEscalation(id)}
      >
        Dismiss
      </DialogAction>
    </>
  );
  const choices = options.map((option) => (
    <Button key={option} type="submit" value={option} formNoValidate>
      <span className="as-written">{revealed(option)}</span>
    </Button>
  ));
  return (
    <Form
      submitLabel="Answer"
      buttons={
        <>
          {choices}
          {others}
        </>
      }
      submit={(muster, form, option) =>
        muster.resolveEscalation(id, { answer: option || textIn(form, 'answer') })
      }
    >
      <textarea
        name="answer"
        rows={1}
        required
        aria-label="Your answer"
        placeholder={options.length > 0 ? 'Write an answer, or choose one below' : 'Write an answer'}
      />
    </Form>
  );
}

/** On a task's own page it is given the task. */
export function EscalationCard({
  escalation,
  task: given,
}: {
  escalation: Escalation;
  task?: Task;
}): ReactNode {
  const { task_id, subtask_id, kind, question, priority, deadline, default_action, status, assignee } =
    escalation;
  const read = useRead(['task', task_id], (muster, options) => muster.getTask(task_id, options), {
    enabled: !given && status === 'open',
  });
  const task = given ?? read.data;
  const mayAnswer = useMay('operator');
  const [tab, label] = TO_SEE[kind] ?? [];
  return (
    <article
      className="card padded stack escalation"
      data-open={status === 'open'}
      aria-label={`${sentence(kind)} from ${subtask_id ?? 'the task'}`}
    >
      <div className="row wrap">
        <Badge tone={status === 'open' ? 'warning' : 'neutral'}>{sentence(kind)}</Badge>
        {priority === 'high' && <Badge tone="bad">Urgent</Badge>}
        <span className="clip grow">
          <TaskLink id={task_id} subtask={subtask_id}>
            {given
              ? (subtask_id ?? 'The task')
              : [task ? firstLine(task.goal) : task_id, subtask_id].filter(Boolean).join(' › ')}
          </TaskLink>
        </span>
        {tab && <Link href={pathOf('tasks', task_id, tab)}>{label}</Link>}
        <span className="muted small">
          <Ago at={escalation.created_at} />
        </span>
      </div>
      {/* What is being allowed must be seen exactly, and Markdown could hide part of it. */}
      {kind === 'question' ? (
        <Markdown text={question} />
      ) : (
        <p className="as-written">{revealed(question)}</p>
      )}
      {status === 'open' && assignee === 'coordinator' && (
        <p className="muted small">The coordinator has the first try.</p>
      )}
      {status === 'open' && deadline && (
        <p className="muted small">
          With no answer <Ago at={deadline} />:{' '}
          {default_action.type === 'answer'
            ? `“${default_action.answer}”`
            : sentence(default_action.type).toLowerCase()}
        </p>
      )}
      {status === 'open' ? (
        mayAnswer && <Answers escalation={escalation} task={task} />
      ) : (
        <p className="as-written">
          <strong>{sentence(status)}</strong> by {escalation.history.at(-1)?.by}
          {escalation.answer && `: ${escalation.answer}`}
        </p>
      )}
    </article>
  );
}
