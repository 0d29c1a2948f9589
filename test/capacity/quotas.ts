/** What DynamoDB serves for one partition key, each second. */
export const KEY_QUOTA = { reads: 3_000, writes: 1_000 } as const;

/** Subtasks a second, which no key that tasks share may stand in the way of. */
export const GOAL_A_SECOND = 10_000;

/** What a sweep costs for each live task, beside a read for each of its running subtasks. */
export const SWEEP_CALLS_A_TASK = 6;
