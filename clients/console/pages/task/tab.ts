import type { Task } from '../../../sdk/index.js';

export interface TabProps {
  readonly task: Task;
  /** The subtask whose panel is open. */
  readonly selected: string | undefined;
  readonly select: (id?: string) => void;
}
