import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Field, textIn } from '../../ui/field.js';
import { Card, Page } from '../../ui/page.js';
import { StartForm } from './start-form.js';

export function NewTask(): ReactNode {
  return (
    <Page
      title="New task"
      parent={['Tasks', '/tasks']}
      about={
        <>
          For a job that repeats, such as a bug fix or a report, <Link href="/workflows">run a workflow</Link>
          .
        </>
      }
    >
      <div className="narrow">
        <Card>
          <StartForm workIn={(form) => ({ goal: textIn(form, 'goal') })}>
            <Field
              label="Goal"
              hint="Say what should exist at the end. A planner will split it into subtasks."
            >
              <textarea name="goal" rows={5} required autoFocus placeholder="Write slugify() with tests" />
            </Field>
          </StartForm>
        </Card>
      </div>
    </Page>
  );
}
