import { workflowSchema } from '../../workflows/schema.js';
import { route, type Route } from '../route.js';
import { conditionQuerySchema } from '../schemas/definition.js';
import {
  dryRunRequestSchema,
  dryRunSchema,
  saveWorkflowRequestSchema,
  workflowSummarySchema,
  workflowViewSchema,
  type WorkflowView,
} from '../schemas/workflow.js';
import { routesOf } from './definitions.js';

export const workflowRoutes: readonly Route[] = [
  ...routesOf('workflow', 'Workflow', {
    written: workflowSchema,
    view: workflowViewSchema,
    summary: workflowSummarySchema,
  }),
  route({
    method: 'post',
    path: '/workflows/{name}/dry-run',
    name: 'dryRunWorkflow',
    summary: "Show a workflow's graph for some inputs, and estimate its time and cost, without running it",
    isUnaudited: true,
    body: dryRunRequestSchema,
    response: dryRunSchema,
    handle: async ({ params: { name }, body }, caller) =>
      (await import('../operations/workflow-dry-run.js')).dryRun(name, body, caller),
  }),
  route({
    method: 'post',
    path: '/workflows/{name}/save',
    name: 'saveWorkflow',
    summary: "Save a finished task's plan as a workflow, or as its next version",
    role: 'admin',
    query: conditionQuerySchema,
    body: saveWorkflowRequestSchema,
    response: workflowViewSchema,
    async handle({ params: { name }, query, body: { task_id, description } }, caller) {
      const { tasks, project } = caller;
      const [{ workflowFrom }, { putDefinition }, { task }] = await Promise.all([
        import('../../workflows/from-task.js'),
        import('../operations/definition-changes.js'),
        tasks.require({ project, task_id }),
      ]);
      const source = workflowFrom(task, description);
      const saved = await putDefinition(
        { kind: 'workflow', name },
        { source, format: 'yaml' },
        query.if_version,
        caller,
      );
      return saved as WorkflowView;
    },
  }),
];
