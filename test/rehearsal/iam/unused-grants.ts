/** A grant that no journey needed is either too wide, or on a path that the journeys should take. */
import type { Grant } from './authorizer.js';

interface Excuse {
  /** Tested against `ROLE ACTION RESOURCE`. */
  readonly grants: RegExp;
  readonly reason: string;
}

const EXCUSES: readonly Excuse[] = [
  {
    grants: /(Courier|Progress)Role s3:GetObject /,
    reason:
      'It loads a task by the code that every writer has used. No journey announces one that outgrew a record.',
  },
  {
    grants: /LearnerRole (sqs:SendMessage \w+(Delay|Reports)|s3:(Put|Get)Object .+)$/,
    reason:
      "A reflection is started by the API's own code. No journey has one wait for a place, or outgrow a record.",
  },
  {
    grants: /(Learner|Scheduler|Courier|Progress)Role sqs:ChangeMessageVisibility /,
    reason: 'A subscriber asks for a failed event again by the code that the agents have used.',
  },
  {
    grants: /SchedulerRole sqs:SendMessage \w+(Delay|Reports)$/,
    reason:
      'It starts tasks by the code of the API, whose first commit may set a timer or wake another task.',
  },
  {
    grants: /CodeRole lambda:InvokeFunction \w+PythonFunction$/,
    reason: 'Whoever first needs Python in a project asks for it, by the code that the validator has used.',
  },
  {
    grants: / s3:ListBucket \w+StorageBucket$/,
    reason: 'Without it S3 reports a lost blob as forbidden. No journey loses one.',
  },
  {
    grants:
      /(Api|Orchestrator|Sweeper|Scheduler)Role sqs:SendMessage \w+(Planner|Research|Code|Validator|Reviewer|Publisher)$/,
    reason:
      'A writer dispatches to whichever role is next, by the code that each has used for the analysis role.',
  },
  {
    grants: /SweeperRole (sqs:SendMessage \w+(Delay|Reports)|dynamodb:UpdateItem \w+Records)$/,
    reason:
      'When a wake-up is lost, the sweeper makes the commit that the orchestrator would have, with its effects.',
  },
];

const lineOf = ({ role, action, resource }: Grant) => `${role} ${action} ${resource}`;

export function judgeGrants(unused: readonly Grant[]): { excused: string[]; problems: string[] } {
  const lines = unused.map(lineOf);
  return {
    excused: EXCUSES.flatMap(({ grants, reason }) => {
      const covered = lines.filter((line) => grants.test(line));
      return covered.length > 0 ? [reason, ...covered.map((line) => `  ${line}`)] : [];
    }),
    problems: lines
      .filter((line) => !EXCUSES.some(({ grants }) => grants.test(line)))
      .map((line) => `Nothing used the grant ${line}.`),
  };
}
