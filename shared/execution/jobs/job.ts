import type { AgentContext } from '../../agents/context.js';
import type { Completed } from '../../domain/report.js';

export interface JobResult extends Pick<
  Completed,
  'baseline' | 'plan' | 'validation' | 'review' | 'package' | 'published' | 'answer' | 'commands' | 'handoff'
> {
  readonly output: string;
}

/** What a worker does for one kind of subtask. It may be run again at any point, so effects go in steps. */
export type Job = (context: AgentContext) => Promise<JobResult>;
