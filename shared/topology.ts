/** The functions, queues and schedules of a deployment. The CDK stack and the local host both read this. */
import { forEachRole, ROLES, type Role } from './domain/roles.js';

export type QueueName = Role | 'reports';
export type FunctionName = Role | 'api' | 'orchestrator' | 'relay' | 'sweeper' | 'timer' | 'dead-letters';

export interface QueueSpec {
  readonly consumer: FunctionName;
  readonly batchSize: number;
  /** After this many failed deliveries a message goes to the `dead-letters` function. */
  readonly maxReceives: number;
}

export interface FunctionSpec {
  readonly timeoutSeconds: number;
  readonly memoryMb: number;
  readonly sendsTo: readonly QueueName[];
  /** Appends to the ledger. Whoever does also performs the commit's effects. */
  readonly appends?: true;
  readonly readsLedger?: true;
  readonly setsTimers?: true;
  readonly publishes?: true;
  readonly callsModels?: true;
  readonly runsChecks?: true;
}

export const QUEUES: Readonly<Record<QueueName, QueueSpec>> = {
  reports: { consumer: 'orchestrator', batchSize: 10, maxReceives: 10 },
  ...forEachRole((role) => ({ consumer: role, batchSize: 1, maxReceives: 5 })),
};

export const QUEUE_NAMES = Object.keys(QUEUES) as readonly QueueName[];

const WRITER = { sendsTo: ROLES, appends: true, readsLedger: true, setsTimers: true } as const;

export const FUNCTIONS: Readonly<Record<FunctionName, FunctionSpec>> = {
  api: { ...WRITER, timeoutSeconds: 29, memoryMb: 1024 },
  // Its queue's visibility timeout follows from this, and is how long a crash stalls a task.
  orchestrator: { ...WRITER, timeoutSeconds: 10, memoryMb: 1024 },
  relay: {
    sendsTo: ROLES,
    readsLedger: true,
    setsTimers: true,
    publishes: true,
    timeoutSeconds: 60,
    memoryMb: 512,
  },
  sweeper: { ...WRITER, timeoutSeconds: 55, memoryMb: 512 },
  timer: { sendsTo: ['reports'], setsTimers: true, timeoutSeconds: 10, memoryMb: 256 },
  'dead-letters': { sendsTo: ['reports'], timeoutSeconds: 10, memoryMb: 256 },
  ...forEachRole((role): FunctionSpec => {
    const agent = { sendsTo: ['reports'], callsModels: true, timeoutSeconds: 900 } as const;
    return role === 'code' || role === 'validator'
      ? { ...agent, runsChecks: true, memoryMb: 1024 }
      : { ...agent, memoryMb: role === 'publisher' ? 1024 : 256 };
  }),
};

export const FUNCTION_NAMES = Object.keys(FUNCTIONS) as readonly FunctionName[];

export const SWEEP_INTERVAL_SECONDS = 60;

/** Runs checks in AWS. It is invoked directly, and holds no grant of its own. */
export const SANDBOX_FUNCTION = { timeoutSeconds: 660, memoryMb: 2048, diskMb: 1024 } as const;
