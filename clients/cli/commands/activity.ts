import type { Activity, ActivityQuery } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { shorten, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { reportList } from './report.js';

interface ActivityFlags extends ClientFlags, Pick<ActivityQuery, 'agent' | 'type' | 'since'> {
  readonly task?: string;
  readonly limit: number;
}

/** The fields that say most, in whichever type of event has them. */
const TELLING = ['goal', 'question', 'answer', 'body', 'text', 'error', 'reason', 'activity', 'verdict'];

function detailOf({ data }: Activity): string {
  const subject = [data.subtask_id ?? data.subtask_ids ?? []].flat().map(String).join(', ');
  const words = TELLING.map((field) => data[field]).find((value) => typeof value === 'string');
  return [subject, words].filter(Boolean).join(': ');
}

export function activity(host: Host, flags: ActivityFlags): Promise<number> {
  const { task: task_id, agent, type, since, limit } = flags;
  return reportList(
    host,
    flags,
    (client) => take(limit, (page) => client.iterateActivity({ ...page, task_id, agent, type, since })),
    {
      headings: ['TIME', 'TASK', 'AGENT', 'TYPE', 'DETAIL'],
      rowOf: (item) => [
        toSeconds(item.at),
        item.task_id,
        item.agent ?? '-',
        item.type,
        shorten(detailOf(item), 80),
      ],
      ifEmpty: 'There is no such activity.',
    },
  );
}
