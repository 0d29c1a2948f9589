import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { EventView } from '../../api/schemas/event.js';
import type { TaskReading } from '../../api/schemas/task.js';
import { excerpt } from '../../domain/stored-text.js';
import { MusterError } from '../../errors.js';
import { codeOf } from '../server.js';
import { openQuestions, standingOf, standingSchema } from '../standing.js';
import { taskInput, tool, type Call, type Tool } from '../tool.js';

const SHOWN_EVENTS = 30;
const DETAIL_CHARACTERS = 300;
/** The longest that the API waits is 25 s. */
const POLL_SECONDS = 20;
/** Lets a busy task's events gather, so that watching it does not use up the key's rate limit. */
const GATHER_MS = 250;
/** How far back a watch with no cursor begins. */
const RECENT_EVENTS = 200;
const TOLD_TO_WAIT =
  'Muster is getting too many requests to wait now. Call watch_task again in a few seconds.';

const eventSchema = z.object({
  seq: z.int(),
  type: z.string(),
  subtask_id: z.string().optional(),
  untrusted_detail: z.string().optional(),
});

function lineOf({ seq, type, data }: EventView): z.infer<typeof eventSchema> {
  const detail = [data.error, data.reason, data.verdict].find((value) => typeof value === 'string');
  return {
    seq,
    type,
    subtask_id: typeof data.subtask_id === 'string' ? data.subtask_id : undefined,
    untrusted_detail: detail && excerpt(detail, DETAIL_CHARACTERS),
  };
}

const isRoutine = ({ type }: EventView): boolean => type.startsWith('execution.');
const changesStanding = ({ type }: EventView): boolean => /^(task|escalation)\./.test(type);

/** An escalation from before the cursor has been seen, so a caller may wait for a person to settle it. */
function isWorthTelling(task: TaskReading, cursor: number | undefined, news: readonly EventView[]): boolean {
  if (task.finished_at !== null) return true;
  const needsSomeone = task.status === 'paused' || openQuestions(task).length > 0;
  return needsSomeone && (cursor === undefined || news.some(changesStanding));
}

interface Watched {
  readonly task: TaskReading;
  readonly news: readonly EventView[];
  readonly after: number;
  readonly wasRefused: boolean;
}

async function watch(
  taskId: string,
  cursor: number | undefined,
  deadlineMs: number,
  { api, signal, report }: Call,
): Promise<Watched> {
  let task = await api.getTask(taskId, { signal });
  if (cursor !== undefined && cursor > task.event_count)
    throw new MusterError(
      'invalid_input',
      `This task's cursor is at most ${task.event_count}. Leave it out.`,
    );
  let after = cursor ?? Math.max(0, task.event_count - RECENT_EVENTS);
  const news: EventView[] = [];
  const secondsLeft = (): number => Math.max(0, deadlineMs - Date.now()) / 1_000;
  const isOver = (): boolean => after >= task.event_count && isWorthTelling(task, cursor, news);

  try {
    while (!isOver()) {
      const wait = Math.min(secondsLeft(), POLL_SECONDS);
      const { items, next_cursor } = await api.listEvents(taskId, { after, wait }, { signal });
      const last = items.at(-1);
      after = last?.seq ?? after;
      news.push(...items.filter((event) => !isRoutine(event)));
      if (last) await report(last.seq, last.type);

      const isLate = secondsLeft() === 0;
      if (after > task.event_count && (isLate || items.some(changesStanding)))
        task = await api.getTask(taskId, { signal });
      else if (last && next_cursor === null && !isLate && !isOver())
        await sleep(GATHER_MS, undefined, { signal });
      if (isLate) break;
    }
    return { task, news, after, wasRefused: false };
  } catch (error) {
    // Sleeping here instead would hold the very function that the API has just declined to hold.
    if (codeOf(error) === 'rate_limited') return { task, news, after, wasRefused: true };
    throw error;
  }
}

export function watchTask(maxWaitSeconds: number): Tool {
  return tool({
    name: 'watch_task',
    title: 'Wait for a task',
    description: `Wait until a task finishes, pauses or asks something, for at most ${maxWaitSeconds} s, and get its standing and latest events. Tasks take minutes: call again with the cursor until "next" says otherwise.`,
    effect: 'reads',
    input: taskInput.extend({
      cursor: z.int().min(0).optional().describe('From the last call, so as to hear only what is new.'),
      wait_seconds: z.number().min(0).max(maxWaitSeconds).default(maxWaitSeconds),
    }),
    output: standingSchema.extend({
      cursor: z.int(),
      events: z.array(eventSchema).describe(`The last ${SHOWN_EVENTS} since the cursor.`),
      events_left_out: z.int(),
    }),
    async run({ task_id, cursor, wait_seconds }, call) {
      const deadlineMs = Date.now() + wait_seconds * 1_000;
      const { task, news, after, wasRefused } = await watch(task_id, cursor, deadlineMs, call);
      return {
        ...standingOf(task),
        ...(wasRefused && { next: TOLD_TO_WAIT }),
        cursor: after,
        events: news.slice(-SHOWN_EVENTS).map(lineOf),
        events_left_out: Math.max(0, news.length - SHOWN_EVENTS),
      };
    },
  });
}
