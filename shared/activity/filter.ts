import { publicEvents, type PublicEvent } from '../core/public-events.js';
import type { SpanRow } from '../core/spans.js';
import type { Commit } from '../core/task-log.js';

export interface Filter {
  readonly agent?: string | undefined;
  /** Whole types, or families such as `escalation`. */
  readonly types?: readonly string[] | undefined;
  readonly sinceMs: number;
}

export interface Activity extends PublicEvent {
  readonly task_id: string;
}

export interface ActivityPage<Place> {
  readonly items: Activity[];
  /** Where to go on from, or null at the end. */
  readonly next: Place | null;
}

function isOfType(type: string, { types }: Filter): boolean {
  return types?.some((wanted) => type === wanted || type.startsWith(`${wanted}.`)) ?? true;
}

/** The events of a commit that pass the filter, newest first. */
export function activityIn(task_id: string, commit: Commit, filter: Filter): Activity[] {
  if (Date.parse(commit.at) < filter.sinceMs) return [];
  return publicEvents(task_id, commit)
    .filter(
      ({ type, agent }) => isOfType(type, filter) && (filter.agent === undefined || agent === filter.agent),
    )
    .map((event) => ({ task_id, ...event }))
    .reverse();
}

/** False if the row shows that its span need not be read. */
export function mayPass({ types, agents }: SpanRow, filter: Filter): boolean {
  const hasAgent = filter.agent === undefined || (agents?.includes(filter.agent) ?? true);
  return hasAgent && (types?.some((type) => isOfType(type, filter)) ?? true);
}
