/** One task's activity, read backwards from its ledger. */
import type { Head, TaskLog } from '../core/task-log.js';
import { activityIn, type Activity, type ActivityPage, type Filter } from './filter.js';

/** A page goes on with the events before `seq`, in the commits up to `commit`. */
export interface TaskPlace {
  readonly commit: number;
  readonly seq: number;
}

const COMMITS_AT_ONCE = 100;
const MAX_COMMITS_READ = 2_000;

export async function readTaskFeed(
  log: TaskLog,
  { task, seq: lastCommit }: Head,
  filter: Filter,
  limit: number,
  from: TaskPlace = { commit: lastCommit, seq: Number.MAX_SAFE_INTEGER },
): Promise<ActivityPage<TaskPlace>> {
  const items: Activity[] = [];
  const first = Math.min(from.commit, lastCommit);
  for (let top = first; top > 0; top -= COMMITS_AT_ONCE) {
    if (first - top >= MAX_COMMITS_READ) return { items, next: { commit: top, seq: from.seq } };
    const after = Math.max(0, top - COMMITS_AT_ONCE);
    for (const entry of ((await log.entries(task, after, top - after)) ?? []).reverse()) {
      const commit = await log.open(entry);
      if (Date.parse(commit.at) < filter.sinceMs) return { items, next: null };
      for (const item of activityIn(task.task_id, commit, filter)) {
        if (item.seq >= from.seq) continue;
        if (items.length === limit) return { items, next: { commit: entry.seq, seq: item.seq + 1 } };
        items.push(item);
      }
    }
  }
  return { items, next: null };
}
