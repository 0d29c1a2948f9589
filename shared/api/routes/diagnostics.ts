import { diagnose } from '../../diagnostics/deployment.js';
import { diagnosisSchema } from '../../diagnostics/diagnosis.js';
import { examineIntegrations } from '../../integrations/diagnosis.js';
import { createProbeTask } from '../new-task/probe.js';
import { repeatableHeaders } from '../request-key.js';
import { route, type Route } from '../route.js';
import { emptyRequestSchema, pageSchema } from '../schemas/common.js';
import { taskSchema } from '../schemas/task.js';
import { taskView } from '../views/tasks.js';

export const diagnosticRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/diagnostics',
    name: 'getDiagnostics',
    summary:
      'Examine the deployment: its storage, sandbox, queues, concurrency, model settings and integrations',
    role: 'operator',
    response: pageSchema(diagnosisSchema),
    async handle(_, caller) {
      const parts = await Promise.all([
        diagnose(caller, caller.project),
        caller.diagnoseHost(),
        examineIntegrations(caller.ports.records, caller.desk, caller.project),
      ]);
      return { items: parts.flat(), next_cursor: null };
    },
  }),
  route({
    method: 'post',
    path: '/diagnostics/models',
    name: 'probeModels',
    summary: "Start a task that tries each role's model. Each subtask's output is a JSON list of diagnoses",
    headers: repeatableHeaders,
    body: emptyRequestSchema,
    status: 202,
    response: taskSchema,
    handle: async (_, caller) => taskView(await createProbeTask(caller), caller),
  }),
];
