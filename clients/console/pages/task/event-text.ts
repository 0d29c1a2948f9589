import type { TaskEvent } from '../../../sdk/index.js';
import type { Tone } from '../../ui/badge.js';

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

export function detailOf({ data }: Pick<TaskEvent, 'data'>): string {
  const fields: Record<string, unknown> = data;
  const ids = Array.isArray(fields.subtask_ids) ? fields.subtask_ids.join(', ') : '';
  return [ids, ...TELLING.map((name) => fields[name])]
    .filter((value) => typeof value === 'string' && value)
    .join(' · ');
}

export function subtaskOf({ data }: Pick<TaskEvent, 'data'>): string | undefined {
  const { subtask_id }: Record<string, unknown> = data;
  return typeof subtask_id === 'string' ? subtask_id : undefined;
}

export function toneOf(type: string): Tone {
  if (/failed|denied|dead_lettered/.test(type)) return 'bad';
  if (/retrying|warning|\.opened|\.blocked|paused|declined|overridden/.test(type)) return 'warning';
  return /completed|approved|released/.test(type) ? 'good' : 'neutral';
}
