import type { Route } from '../route.js';
import { escalationRoutes } from './escalations.js';
import { subtaskRoutes } from './subtasks.js';
import { taskRoutes } from './tasks.js';

/** Every route that needs a key. */
export const ROUTES: readonly Route[] = [...taskRoutes, ...subtaskRoutes, ...escalationRoutes];
