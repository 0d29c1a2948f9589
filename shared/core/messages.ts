/** Dispatches and reports as they travel on queues. */
import { z } from 'zod';
import { dispatchSchema, type Dispatch } from '../domain/dispatch.js';
import { reportSchema, type Report } from '../domain/report.js';
import { derivedId } from '../hash.js';
import type { QueueMessage } from '../ports/messaging.js';
import type { TaskRef } from '../ports/storage.js';
import type { ContentStore } from './contents.js';
import { parserOf } from './parser.js';
import { readable, versioned } from './versions.js';

const parseWrapper = parserOf(z.object({ project: z.string(), packed: z.string().optional() }));
const taskRefSchema = z.object({ project: z.string(), task_id: z.string() });
const parseDispatch = parserOf(taskRefSchema.extend({ dispatch: dispatchSchema }));
const parseReport = parserOf(taskRefSchema.extend({ report: reportSchema }));

/**
 * The group is the dispatch itself. Were it the subtask, a group held by a dead worker would block its own
 * recovery, and deduplication would swallow a retry made within five minutes. A copy sent on another
 * `occasion` has a group of its own.
 */
export async function dispatchMessage(
  store: ContentStore,
  { project, task_id }: TaskRef,
  dispatch: Dispatch,
  occasion = '',
): Promise<QueueMessage> {
  const id = derivedId(project, task_id, dispatch.subtask_id, dispatch.generation, occasion);
  return {
    group: id,
    deduplicationId: id,
    body: await store.of(project).pack(versioned({ project, task_id, dispatch })),
  };
}

/** The group is the task, which makes the orchestrator the only writer in the busy path. */
export async function reportMessage(
  store: ContentStore,
  { project, task_id }: TaskRef,
  report: Report,
  occasion = '',
): Promise<QueueMessage> {
  const body = await store.of(project).pack(versioned({ project, task_id, report }));
  return {
    group: derivedId(project, task_id),
    deduplicationId: derivedId(body, occasion),
    body,
    canWait: report.type === 'started',
  };
}

async function open(store: ContentStore, body: string): Promise<unknown> {
  const message: unknown = JSON.parse(body);
  const { project, packed } = parseWrapper(message);
  return readable(packed === undefined ? message : await store.of(project).unpack(body), 'message');
}

export async function readDispatch(
  store: ContentStore,
  body: string,
): Promise<{ task: TaskRef; dispatch: Dispatch }> {
  const { dispatch, ...task } = parseDispatch(await open(store, body));
  return { task, dispatch };
}

export async function readReport(
  store: ContentStore,
  body: string,
): Promise<{ task: TaskRef; report: Report }> {
  const { report, ...task } = parseReport(await open(store, body));
  return { task, report };
}

export function isMalformed(error: unknown): boolean {
  return error instanceof SyntaxError || error instanceof z.ZodError;
}
