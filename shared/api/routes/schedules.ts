import { scheduleDefinitionSchema } from '../../triggers/definition.js';
import { firingSchema } from '../../triggers/schedule.js';
import { repeatableHeaders } from '../request-key.js';
import { route, type Route } from '../route.js';
import { emptyRequestSchema, pageQuerySchema, pageSchema } from '../schemas/common.js';
import { fireRequestSchema, scheduleDeletionSchema, scheduleSchema } from '../schemas/schedule.js';

const schedules = () => import('../operations/schedules.js');

const path = '/schedules/{schedule}';

export const scheduleRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/schedules',
    name: 'listSchedules',
    summary: 'List the schedules, by name',
    query: pageQuerySchema,
    response: pageSchema(scheduleSchema),
    handle: async ({ query }, caller) => (await schedules()).listSchedules(query, caller),
  }),
  route({
    method: 'get',
    path,
    name: 'getSchedule',
    summary: 'Read a schedule, with its next and its last firings',
    response: scheduleSchema,
    handle: async ({ params }, caller) => (await schedules()).getSchedule(params.schedule, caller),
  }),
  route({
    method: 'put',
    path,
    name: 'putSchedule',
    summary: 'Add or replace a schedule, which will start its tasks with this key',
    document: scheduleDefinitionSchema,
    response: scheduleSchema,
    handle: async ({ params }, caller) => (await schedules()).putSchedule(params.schedule, caller),
  }),
  route({
    method: 'post',
    path: `${path}/pause`,
    name: 'pauseSchedule',
    summary: 'Stop a schedule from firing',
    body: emptyRequestSchema,
    response: scheduleSchema,
    handle: async ({ params }, caller) => (await schedules()).setPaused(params.schedule, true, caller),
  }),
  route({
    method: 'post',
    path: `${path}/resume`,
    name: 'resumeSchedule',
    summary: 'Let a schedule fire from now on, without making up for its pause',
    body: emptyRequestSchema,
    response: scheduleSchema,
    handle: async ({ params }, caller) => (await schedules()).setPaused(params.schedule, false, caller),
  }),
  route({
    method: 'post',
    path: `${path}/fire`,
    name: 'fireSchedule',
    summary: "Start a schedule's task now, even if it is paused",
    headers: repeatableHeaders,
    body: fireRequestSchema,
    status: 202,
    response: firingSchema,
    handle: async ({ params, body }, caller) =>
      (await schedules()).fireSchedule(params.schedule, body, caller),
  }),
  route({
    method: 'delete',
    path,
    name: 'deleteSchedule',
    summary: 'Delete a schedule, and leave its tasks',
    response: scheduleDeletionSchema,
    handle: async ({ params }, caller) => (await schedules()).deleteSchedule(params.schedule, caller),
  }),
];
