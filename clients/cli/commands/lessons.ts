/** What a project has learned. */
import { invalidInput } from '../../../shared/errors.js';
import type { Lesson, LessonDetail } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { columns, shorten, toSeconds } from '../output/format.js';
import { printList, take } from '../output/list.js';
import { report, withClient } from './report.js';

interface ListFlags extends ClientFlags {
  readonly agent?: string;
  readonly kind?: Lesson['kind'];
  readonly proposed?: true;
  readonly pinned?: true;
  readonly task?: string;
  readonly key?: string;
  readonly limit: number;
}

interface AddressFlags extends ClientFlags {
  /** False, from `--no-agent` or `--no-key`, stands for all. */
  readonly agent?: string | false;
  readonly key?: string | false;
  readonly pin?: true;
}

const stateOf = ({ status, pinned }: Lesson): string => (pinned && status === 'active' ? 'pinned' : status);
const sourceOf = ({ source }: Pick<Lesson, 'source'>): string => source.replace('_', ' ');

/** The text is shown whole, since this is what a person reads before approving it. */
function describeLesson(lesson: Lesson & Partial<LessonDetail>): string {
  const { id, text, agent, key_id, held_because, edited, taught_by, used_by = [] } = lesson;
  return columns([
    ['Lesson', id],
    ['Text', text],
    [
      'For',
      `${agent ?? 'every author'}, in ${key_id === null ? 'every task' : `tasks from the key ${key_id}`}`,
    ],
    ['Status', held_because === null ? stateOf(lesson) : `proposed. ${held_because}`],
    ['Source', sourceOf(lesson) + (edited ? ', edited' : '')],
    ...taught_by.map((teacher) => [
      'Taught by',
      `${teacher.task_id} (${sourceOf(teacher)}, ${toSeconds(teacher.at)}) ${shorten(teacher.topic, 60)}`,
    ]),
    ...used_by.map((taskId) => ['Used by', taskId]),
  ]).join('\n');
}

function addressOf({ agent, key }: AddressFlags): Partial<Pick<Lesson, 'agent' | 'key_id'>> {
  return {
    ...(agent !== undefined && { agent: agent || null }),
    ...(key !== undefined && { key_id: key || null }),
  };
}

export function list(host: Host, flags: ListFlags, q?: string): Promise<number> {
  const { agent, kind, pinned, task: task_id, key: key_id } = flags;
  const query = { q, agent, kind, pinned, task_id, key_id, status: flags.proposed && ('proposed' as const) };
  return withClient(host, flags, async (client) => {
    const lessons = await take(flags.limit, (page) => client.iterateLessons({ ...query, ...page }));
    const isOff = lessons.length === 0 && !(await client.getLearning()).enabled;
    await printList(flags, lessons, {
      headings: ['LESSON', 'STATUS', 'AGENT', 'SOURCE', 'TEXT'],
      rowOf: (lesson) => [
        lesson.id,
        stateOf(lesson),
        lesson.agent ?? 'authors',
        sourceOf(lesson),
        shorten(lesson.text, 70),
      ],
      ifEmpty: isOff ? 'No lessons. Learning is off. Turn it on with: muster learning on' : 'No lessons.',
    });
  });
}

export const show = (host: Host, flags: ClientFlags, id: string): Promise<number> =>
  report(host, flags, (client) => client.getLesson(id), describeLesson);

export const add = (host: Host, flags: AddressFlags, text: string): Promise<number> =>
  report(
    host,
    flags,
    (client) => client.addLesson({ text, pinned: flags.pin, ...addressOf(flags) }),
    describeLesson,
  );

export function edit(host: Host, flags: AddressFlags, id: string, text?: string): Promise<number> {
  const changes = { ...(text !== undefined && { text }), ...addressOf(flags) };
  if (Object.keys(changes).length === 0)
    throw invalidInput([{ field: 'text', message: 'is missing; give the new text, or --agent or --key' }]);
  return report(host, flags, (client) => client.editLesson(id, changes), describeLesson);
}

export const pin = (host: Host, flags: ClientFlags, id: string): Promise<number> =>
  report(host, flags, (client) => client.editLesson(id, { pinned: true }), describeLesson);

export const unpin = (host: Host, flags: ClientFlags, id: string): Promise<number> =>
  report(host, flags, (client) => client.editLesson(id, { pinned: false }), describeLesson);

export const approve = (host: Host, flags: ClientFlags, id: string): Promise<number> =>
  report(host, flags, (client) => client.approveLesson(id), describeLesson);

export function remove(host: Host, flags: ClientFlags, id: string): Promise<number> {
  return report(
    host,
    flags,
    (client) => client.deleteLesson(id),
    (deletion) => `${deletion.id} is deleted.`,
  );
}
