import type { Activity } from '../../../sdk/index.js';
import type { Tone } from '../../ui/badge.js';

/** An event of any type, from a task or from the feed. */
export type Happening = Pick<Activity, 'type' | 'data'>;

/** The fields that say most, whatever the type. Going by these, a newer server's events read well too. */
const TELLING = [
  'goal',
  'activity',
  'question',
  'answer',
  'error',
  'reason',
  'body',
  'text',
  'verdict',
  'assurance',
  'tool',
  'model',
];

export function detailOf({ data }: Happening): string {
  const ids = Array.isArray(data.subtask_ids) ? data.subtask_ids.join(', ') : '';
  return [ids, ...TELLING.map((name) => data[name])]
    .filter((value) => typeof value === 'string' && value)
    .join(' · ');
}

export function subtaskOf({ data }: Happening): string | undefined {
  const { subtask_id } = data;
  return typeof subtask_id === 'string' ? subtask_id : undefined;
}

export function toneOf(type: string): Tone {
  if (/failed|denied|dead_lettered/.test(type)) return 'bad';
  if (/retrying|warning|\.opened|\.blocked|paused|declined|overridden/.test(type)) return 'warning';
  return /completed|approved|released/.test(type) ? 'good' : 'neutral';
}
