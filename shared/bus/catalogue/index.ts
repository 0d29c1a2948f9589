/** Every type of event, with its meaning and its data. After a change, run `npm run docs:events`. */
import type { z } from 'zod';
import type { TaskEvent } from '../../domain/events.js';
import type { Entry } from './entry.js';
import { GATE_EVENTS } from './gate.js';
import { SCHEDULE_EVENTS } from './schedules.js';
import { TASK_EVENTS } from './tasks.js';
import { TEAM_EVENTS } from './team.js';
import { WORK_EVENTS } from './work.js';

/** A type that a ledger can hold does not compile until it has its entry. */
const LEDGER_EVENTS = {
  ...TASK_EVENTS,
  ...WORK_EVENTS,
  ...GATE_EVENTS,
  ...TEAM_EVENTS,
} satisfies Record<TaskEvent['type'], Entry>;

const ALL = { ...LEDGER_EVENTS, ...SCHEDULE_EVENTS };

export const CATALOGUE: ReadonlyMap<string, Entry> = new Map(Object.entries(ALL));

export type EventType = keyof typeof ALL;
export type DataOf<Type extends EventType> = z.infer<(typeof ALL)[Type]['data']>;

/** Checking its `type` narrows its `data`, which a later release may add to. */
export type Typed<Type extends EventType = EventType> = {
  [One in Type]: { type: One; data: DataOf<One> & Record<string, unknown> };
}[Type];

export type LedgerEventType = keyof typeof LEDGER_EVENTS;
