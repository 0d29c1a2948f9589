/** What a dispatch tells its worker of the others in the task. */
import { z } from 'zod';
import { lineageOf } from './children.js';
import { subtaskOf, type Graph } from './graph.js';
import { LIMITS } from './limits.js';
import { lockOf } from './locks.js';
import { mailSchema, reaches } from './mail.js';
import { originSchema } from './plan.js';
import { responseSchema, responsesOf } from './requests.js';
import { isChild, isPlanned, type Subtask } from './subtask.js';
import type { Task } from './task.js';

/** How many subtasks on each side of it in the plan an agent is told of. */
const NEIGHBOURS = 6;

/** How much mail a dispatch carries in full. It is the newest, whose rows may not have been written yet. */
const CARRIED_CHARACTERS = 2 * LIMITS.messageCharacters;

/** With `characters`, the body of that length was left out, and is in the message's row. */
const carriedSchema = mailSchema.extend({ characters: z.int().optional() });

export type CarriedMail = z.infer<typeof carriedSchema>;

export const teamSchema = z.object({
  /** Other subtasks that it can write to or ask. */
  mates: z.array(z.object({ id: z.string(), agent: z.string() })),
  /** All that has reached it, and how many messages the task has had. */
  mail: z.object({ count: z.int(), messages: z.array(carriedSchema) }),
  /** To its latest requests. */
  responses: z.object({ request_id: z.int(), items: z.array(responseSchema) }).nullable(),
  origin: originSchema.nullable(),
  /** The agents of its parent and of those above that, whose permissions bind it too. A mender may have some as well. */
  principals: z.array(z.string()),
  declined_by: z.array(z.string()).readonly(),
  /** The skill for which its agent was chosen. */
  skill: z.string().optional(),
  /** What earlier holders of its claim left. */
  legacy: z.array(z.string()).readonly(),
});

export type Team = z.infer<typeof teamSchema>;

function matesOf({ graph }: Task, subtask: Subtask): Subtask[] {
  if (subtask.origin) return [subtaskOf(graph, subtask.origin.parent)];
  if (!isPlanned(subtask)) return [];
  const position = graph.positions.get(subtask.id) ?? 0;
  return graph.subtasks
    .slice(Math.max(0, position - NEIGHBOURS), position + NEIGHBOURS + 1)
    .filter(
      (other) => other.id !== subtask.id && isPlanned(other) && other.kind === 'work' && !other.bypassed,
    );
}

/** The child in whose place a mender works, unless its agent wrote for a subtask of the plan too. */
function childMendedBy({ subtasks, positions }: Graph, { id, agent }: Subtask): Subtask | undefined {
  const writers = subtasks.slice(0, positions.get(id)).filter(({ wrote_files }) => wrote_files);
  if (writers.some((writer) => writer.kind === 'work' && writer.agent === agent)) return undefined;
  const children = writers.filter(isChild);
  return children.findLast((child) => child.agent === agent) ?? children.at(-1);
}

/** Work that was delegated stays within its bounds when the gate sends it back. */
function principalsOf(graph: Graph, subtask: Subtask): string[] {
  const lineage = lineageOf(graph, subtask);
  const mend = lineage.find(({ kind }) => kind === 'mend');
  const child = mend && childMendedBy(graph, mend);
  return [...lineage.slice(1).map(({ agent }) => agent), ...(child ? principalsOf(graph, child) : [])];
}

function mailFor({ mail }: Task, subtask: Subtask): CarriedMail[] {
  let room = CARRIED_CHARACTERS;
  return mail.messages
    .filter((one) => reaches(one, subtask))
    .reverse()
    .map((one) => ((room -= one.body.length) >= 0 ? one : { ...one, body: '', characters: one.body.length }))
    .reverse();
}

export function teamOf(task: Task, subtask: Subtask): Team {
  const { wait, origin = null, declined_by } = subtask;
  const items = wait && responsesOf(wait);
  return {
    mates: matesOf(task, subtask).map(({ id, agent }) => ({ id, agent })),
    mail: { count: task.mail.count, messages: mailFor(task, subtask) },
    responses: items ? { request_id: wait.request_id, items } : null,
    origin,
    principals: principalsOf(task.graph, subtask),
    declined_by,
    ...(subtask.routing && { skill: subtask.routing.skill }),
    legacy: lockOf(task, subtask)?.workspaces ?? [],
  };
}
