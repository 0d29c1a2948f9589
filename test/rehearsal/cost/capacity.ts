/** A model of how many subtasks a second AWS's quotas allow, from the calls counted for a few. See docs/capacity.md. */
import { maxRunningFor } from '../../../shared/aws/capacity.js';
import { FUNCTIONS, QUEUES } from '../../../shared/topology.js';
import { GOAL_A_SECOND, KEY_QUOTA, SWEEP_CALLS_A_TASK } from '../../capacity/quotas.js';
import { computeOf, ONE_CORE_MB, type Load } from './meter.js';
import type { Item } from './prices.js';
import { WORKLOAD, type Sample } from './workload.js';

/** What runs out, how much of it there is, and how much one subtask a second takes. */
type Limit = readonly [what: string, quota: number, each: number];

const LAMBDA_CONCURRENCY = 1_000;
const FUNCTIONS_A_QUEUE = { own: 1_250, provisioned: 20_000 };
const TABLE_UNITS = 40_000;
const MAX_PARALLEL = 1_000;
/** A start and an end. */
const REPORTS_A_SUBTASK = 2;
/** Assumed: from a batch's end until the next of its group reaches a function. */
const DELIVERY_SECONDS = 0.03;
/** The sample's model answers before a worker first looks at its lease. */
const LEASE_SECONDS = { read: 2, write: 10 };

function limitsOf({ readings, subtasks }: Sample): Record<string, Limit[]> {
  const { modelSeconds } = WORKLOAD;
  const sum = (name: string, of: (reading: Sample['readings'][number]) => number | undefined) =>
    readings
      .filter(([{ label }]) => label.toLowerCase().includes(name))
      .reduce((total, reading) => total + (of(reading) ?? 0), 0) / subtasks;
  const load = (what: Load, name = '') => sum(name, ([, { loads }]) => loads.get(what));
  const billed = (item: Item, name = '') => sum(name, ([, { usage }]) => usage.quantities.get(item));
  const busySeconds = (name: string) =>
    sum(name, ([fn, { usage }]) => (usage.quantities.get(computeOf(fn)) ?? 0) / (fn.memoryMb / 1_024));

  const executionSeconds = modelSeconds + busySeconds('analysis');
  const commitSeconds = busySeconds('orchestrator') / billed('Lambda requests', 'orchestrator');
  const reportSeconds = (commitSeconds + DELIVERY_SECONDS) / QUEUES.reports.batchSize;
  const { memoryMb, timeoutSeconds } = FUNCTIONS.sweeper;
  const callSeconds = load('processor ms', 'orchestrator') / load('calls', 'orchestrator') / 1_000;
  // Run side by side, a task is live for three executions' time.
  const liveTasks = (3 * executionSeconds) / (WORKLOAD.width + 2);
  const sweepSeconds =
    (liveTasks * SWEEP_CALLS_A_TASK + executionSeconds) * callSeconds * Math.max(1, ONE_CORE_MB / memoryMb);

  return {
    'One task': [
      ['Executions at once', MAX_PARALLEL, executionSeconds],
      ["The orchestrator's seconds, with full batches", 1, REPORTS_A_SUBTASK * reportSeconds],
      ["Write units of its ledger's key", KEY_QUOTA.writes, load('ledger writes')],
      ["Read units of its ledger's key", KEY_QUOTA.reads, load('ledger reads')],
      ["Write units of its budget's key", KEY_QUOTA.writes, load('task key writes')],
      ["Read units of its budget's key", KEY_QUOTA.reads, load('task key reads')],
    ],
    'One deployment': [
      ["One role's functions, with Lambda's pollers", FUNCTIONS_A_QUEUE.own, executionSeconds],
      ["One role's functions, with provisioned pollers", FUNCTIONS_A_QUEUE.provisioned, executionSeconds],
      [
        "The orchestrator's functions, with Lambda's pollers",
        FUNCTIONS_A_QUEUE.own,
        busySeconds('orchestrator'),
      ],
      ["The sweeper's seconds, to visit every live task", timeoutSeconds, sweepSeconds],
      ['API requests, with the default throttle', 500, billed('API Gateway requests')],
      [
        'Write units of the records table',
        TABLE_UNITS,
        load('records writes') + modelSeconds / LEASE_SECONDS.write,
      ],
      [
        'Read units of the records table',
        TABLE_UNITS,
        load('records reads') + modelSeconds / LEASE_SECONDS.read,
      ],
      ['Write units of the ledger table', TABLE_UNITS, load('ledger writes')],
      ['Read units of the ledger table', TABLE_UNITS, load('ledger reads')],
      ['S3 writes, until the bucket has split its prefix', 3_500, billed('S3 writes and lists')],
      ['Sends to FIFO queues, as if they were one', 70_000, load('sqs calls')],
    ],
    'One account, in one region': [
      [
        "Executions, under the cap that Lambda's default gives",
        maxRunningFor(LAMBDA_CONCURRENCY),
        executionSeconds,
      ],
      ['Functions at once', LAMBDA_CONCURRENCY, modelSeconds + busySeconds('')],
      ['PutEvents calls', 10_000, load('events calls')],
      ['API Gateway requests', 10_000, billed('API Gateway requests')],
    ],
  };
}

const shown = (number: number) => number.toLocaleString('en-US', { maximumSignificantDigits: 3 });

export function printCapacity(sample: Sample): void {
  console.log(`\nA model of capacity, if each subtask waits ${WORKLOAD.modelSeconds} s on the model`);
  for (const [scope, limits] of Object.entries(limitsOf(sample))) {
    console.log(
      `\n| ${scope} | Quota | For one subtask a second | Subtasks a second | For ${shown(GOAL_A_SECOND)} |`,
    );
    console.log('| --- | --: | --: | --: | --: |');
    for (const [what, quota, each] of limits.toSorted((a, b) => a[1] / a[2] - b[1] / b[2]))
      console.log(
        `| ${what} | ${[quota, each, quota / each, each * GOAL_A_SECOND].map(shown).join(' | ')} |`,
      );
  }
}
