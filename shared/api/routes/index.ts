import type { Route } from '../route.js';
import { activityRoutes } from './activity.js';
import { budgetRoutes } from './budget.js';
import { cacheRoutes } from './cache.js';
import { chatRoutes } from './chat.js';
import { contextRoutes } from './context.js';
import { definitionRoutes } from './definitions.js';
import { destinationRoutes } from './destinations.js';
import { diagnosticRoutes } from './diagnostics.js';
import { escalationRoutes } from './escalations.js';
import { experienceRoutes } from './experience.js';
import { experienceLessonRoutes } from './experience-lessons.js';
import { exportRoutes } from './export.js';
import { historyRoutes } from './history.js';
import { inspectionRoutes } from './inspection.js';
import { integrationRoutes } from './integrations.js';
import { keyRoutes } from './keys.js';
import { learningRoutes } from './learning.js';
import { lessonRoutes } from './lessons.js';
import { mcpServerRoutes } from './mcp-servers.js';
import { overviewRoutes } from './overview.js';
import { projectRoutes } from './projects.js';
import { publishingRoutes } from './publishing.js';
import { resultRoutes } from './results.js';
import { runnerRoutes } from './runners.js';
import { scheduleRoutes } from './schedules.js';
import { sessionRoutes } from './sessions.js';
import { skillRoutes } from './skills.js';
import { steeringRoutes } from './steering.js';
import { subtaskRoutes } from './subtasks.js';
import { taskRoutes } from './tasks.js';
import { teamRoutes } from './team.js';
import { uploadRoutes } from './uploads.js';
import { workflowRoutes } from './workflows.js';

/** Every route that needs a key. */
export const ROUTES: readonly Route[] = [
  ...taskRoutes,
  ...uploadRoutes,
  ...steeringRoutes,
  ...subtaskRoutes,
  ...inspectionRoutes,
  ...resultRoutes,
  ...publishingRoutes,
  ...teamRoutes,
  ...escalationRoutes,
  ...activityRoutes,
  ...chatRoutes,
  ...contextRoutes,
  ...skillRoutes,
  ...historyRoutes,
  ...runnerRoutes,
  ...budgetRoutes,
  ...cacheRoutes,
  ...exportRoutes,
  ...learningRoutes,
  ...experienceRoutes,
  ...experienceLessonRoutes,
  ...lessonRoutes,
  ...definitionRoutes,
  ...workflowRoutes,
  ...scheduleRoutes,
  ...destinationRoutes,
  ...projectRoutes,
  ...mcpServerRoutes,
  ...integrationRoutes,
  ...keyRoutes,
  ...sessionRoutes,
  ...diagnosticRoutes,
  ...overviewRoutes,
];
