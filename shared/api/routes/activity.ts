import { z } from 'zod';
import type { ActivityPage } from '../../activity/filter.js';
import { ProjectFeed } from '../../activity/project-feed.js';
import { readTaskFeed } from '../../activity/task-feed.js';
import { invalidInput } from '../../errors.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Route } from '../route.js';
import { activityQuerySchema, activitySchema, type Activity } from '../schemas/activity.js';
import { pageSchema, type Page } from '../schemas/common.js';

const count = z.int().min(0);
const taskPlaceSchema = z.object({ commit: count, seq: count });
const projectPlaceSchema = z.object({ at: z.iso.datetime(), task_id: z.string(), seq: count, top_ms: count });

function placeIn<Place>(cursor: string | undefined, schema: z.ZodType<Place>): Place | undefined {
  try {
    return cursor === undefined ? undefined : schema.parse(JSON.parse(cursor));
  } catch {
    throw invalidInput([
      { field: 'cursor', message: 'give the next_cursor of a page with the same filters' },
    ]);
  }
}

function activityView({ items, next }: ActivityPage<object>): Page<Activity> {
  return pageView({ items, next: next && JSON.stringify(next) });
}

export const activityRoutes: readonly Route[] = [
  route({
    method: 'get',
    path: '/activity',
    name: 'listActivity',
    summary:
      "List every task's work, mail and escalations, newest first; a filtered page may be short, and yet not the last",
    query: activityQuerySchema,
    response: pageSchema(activitySchema),
    async handle({ query: { task_id, agent, type, since, ...paging } }, { ports, tasks, project }) {
      const filter = { agent, types: type?.split(','), sinceMs: since ? Date.parse(since) : 0 };
      const { after, limit } = pageQueryOf(paging);
      if (task_id === undefined) {
        const feed = new ProjectFeed(ports, tasks.log, project, filter, limit);
        return activityView(await feed.page(placeIn(after, projectPlaceSchema)));
      }
      const head = await tasks.require({ project, task_id });
      return activityView(
        await readTaskFeed(tasks.log, head, filter, limit, placeIn(after, taskPlaceSchema)),
      );
    },
  }),
];
