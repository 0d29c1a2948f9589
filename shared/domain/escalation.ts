import { z } from 'zod';

export const ESCALATION_KINDS = [
  'question',
  'refusal',
  'stalled',
  'budget',
  'lock',
  'gate',
  'plan_approval',
  'package_approval',
  'approval',
  'permission',
  'unknown_outcome',
  'runner',
] as const;

/** `closed` means that it needs no answer any more, because its work was cancelled or rolled back. */
export const ESCALATION_STATUSES = ['open', 'resolved', 'dismissed', 'closed'] as const;

export const escalationPrioritySchema = z.enum(['low', 'normal', 'high']);

/** What happens at an escalation's deadline. */
export const defaultActionSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('answer'), answer: z.string() }),
  z.object({ type: z.enum(['dismiss', 'cancel_task']) }),
]);

export const historyEntrySchema = z.object({
  at: z.string(),
  action: z.enum(['opened', 'acknowledged', 'passed_on', 'resolved', 'dismissed', 'closed']),
  by: z.enum(['muster', 'person', 'coordinator', 'deadline']),
  note: z.string().nullable(),
});

export type Actor = z.infer<typeof historyEntrySchema>['by'];

export type BudgetScope = 'task' | 'agent' | 'project';

export interface Question {
  readonly kind: (typeof ESCALATION_KINDS)[number];
  /** Null for the approval of a plan. */
  readonly subtask_id: string | null;
  /** The step of the execution's journal that waits for the answer, if one does. */
  readonly request_id: number | null;
  /** Which budget is spent, if one is. */
  readonly scope: BudgetScope | null;
  readonly question: string;
  readonly priority: z.infer<typeof escalationPrioritySchema>;
  /** Suggested answers. Any other is accepted too. */
  readonly options: readonly string[];
  readonly deadline: string | null;
  readonly default_action: z.infer<typeof defaultActionSchema>;
  /** Who has the first try. A person may answer at any time. */
  readonly assignee: 'coordinator' | 'person';
}

export interface Escalation extends Question {
  /** The task's id, a hyphen and a number. */
  readonly id: string;
  readonly status: (typeof ESCALATION_STATUSES)[number];
  readonly answer: string | null;
  readonly history: readonly z.infer<typeof historyEntrySchema>[];
  readonly created_at: string;
  readonly finished_at: string | null;
}

/** No agent may consent in a person's place, or say what happened in the world outside. */
export function isForPersonOnly(kind: Question['kind']): boolean {
  return kind === 'permission' || kind === 'approval' || kind === 'unknown_outcome';
}

export function taskIdOfEscalation(escalationId: string): string {
  return escalationId.replace(/-\d+$/, '');
}

/** The id of the subtask in which the coordinator tries to settle an escalation. */
export function coordinatorOf(escalationId: string): string {
  return `_coordinate${escalationId.slice(taskIdOfEscalation(escalationId).length)}`;
}
