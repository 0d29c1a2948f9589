import type { Subtask, Task, TaskEvent } from '../../sdk/index.js';
import { describeTimeLeft } from '../output/estimate.js';
import { columns, count, describeUsage, shorten } from '../output/format.js';
import type { Line, Style } from '../output/terminal.js';

type Usage = Parameters<typeof describeUsage>[0];

/** When not every subtask fits, those of the lowest rank are shown. */
const LOOKS: Readonly<Record<Subtask['status'], { mark: string; style?: Style; rank: number }>> = {
  failed: { mark: '✗', style: 'red', rank: 0 },
  blocked: { mark: '?', style: 'yellow', rank: 0 },
  running: { mark: '●', style: 'cyan', rank: 1 },
  queued: { mark: '○', rank: 2 },
  pending: { mark: '○', style: 'dim', rank: 3 },
  completed: { mark: '✓', rank: 4 },
  cancelled: { mark: '-', style: 'dim', rank: 5 },
  skipped: { mark: '-', style: 'dim', rank: 5 },
};

/** Draws a task. A task does not say what each subtask has spent, so that is gathered from its events. */
export class Tree {
  readonly #usage = new Map<unknown, Usage>();

  note({ type, data }: TaskEvent): void {
    if (type !== 'execution.charged') return;
    const total = { ...(data.usage as Usage) };
    const earlier = this.#usage.get(data.subtask_id);
    for (const field of ['input_tokens', 'output_tokens', 'cost_usd', 'unpriced_calls'] as const) {
      total[field] += earlier?.[field] ?? 0;
    }
    this.#usage.set(data.subtask_id, total);
  }

  draw(task: Task, maxSubtasks: number): Line[] {
    const { subtasks } = task;
    const chosen = new Set(
      subtasks.toSorted((a, b) => LOOKS[a.status].rank - LOOKS[b.status].rank).slice(0, maxSubtasks),
    );
    const shown = subtasks.filter((subtask) => chosen.has(subtask));
    const hidden = subtasks.length - shown.length;
    const done = subtasks.filter(({ status }) => status === 'completed').length;
    const rows = columns(shown.map((subtask) => this.#cellsOf(subtask)));

    const progress = [`${done} of ${count(subtasks.length, 'subtask')} done`, describeTimeLeft(task)]
      .filter(Boolean)
      .join(', ');
    return [
      { text: `${task.status}: ${progress}, ${describeUsage(task.usage)}`, style: 'bold' },
      ...shown.map(({ status }, index) => ({
        text: `${index === subtasks.length - 1 ? '└─' : '├─'} ${rows[index] ?? ''}`,
        style: LOOKS[status].style,
      })),
      ...(hidden > 0 ? [{ text: `└─ and ${hidden} more`, style: 'dim' } as const] : []),
    ];
  }

  #cellsOf({ id, agent, status, model, depends_on, waiting_for }: Subtask): string[] {
    const usage = this.#usage.get(id);
    const wait = status === 'pending' && depends_on.length > 0 ? `after ${depends_on.join(', ')}` : '';
    return [
      `${LOOKS[status].mark} ${id}`,
      agent,
      status,
      model ?? '',
      waiting_for === null && usage ? describeUsage(usage) : shorten(waiting_for ?? wait, 60),
    ];
  }
}
