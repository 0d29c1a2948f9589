import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { DialogAction } from '../../ui/action.js';
import { textIn } from '../../ui/field.js';
import { pathOf } from '../../ui/links.js';
import { NameField } from '../definitions/definition-page.js';

export function SaveAsWorkflow({ taskId }: { taskId: string }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <DialogAction
      icon={Workflow}
      needs="admin"
      title="Save the plan as a workflow"
      text="You can then give it inputs, and run it again with no planner."
      fields={<NameField />}
      submitLabel="Save it"
      submit={(muster, form) =>
        muster.saveWorkflow(textIn(form, 'name'), { task_id: taskId }, { if_version: 0 })
      }
      onDone={({ name }) => navigate(pathOf('workflows', name, 'definition'))}
    >
      Save as a workflow
    </DialogAction>
  );
}
