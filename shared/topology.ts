/** The functions, queues and schedules of a deployment. The CDK stack and the local host both read this. */
import { forEachRole, ROLES, type Role } from './domain/roles.js';

export type QueueName = Role | 'reports';
export type SubscriberName = 'learner' | 'scheduler' | 'courier' | 'progress';
export type FunctionName =
  Role | SubscriberName | 'api' | 'orchestrator' | 'relay' | 'sweeper' | 'janitor' | 'timer' | 'dead-letters';

export interface QueueSpec {
  readonly consumer: FunctionName;
  readonly batchSize: number;
  /** After this many failed deliveries a message goes to the `dead-letters` function. */
  readonly maxReceives: number;
}

/** A function that is sent events from the bus, through a queue of its own. */
export interface SubscriberSpec {
  /** `*` stands for every type. */
  readonly types: readonly string[];
  /** It is sent the events of only those projects for which `setSubscribed` was called. */
  readonly optIn?: true;
  readonly batchSize: number;
}

/** Named for the methods of the ports. */
export type RecordAccess = 'get' | 'query' | 'put' | 'add' | 'delete';
export type BlobAccess = 'get' | 'put';

/** In AWS a function is granted what its spec names, and nothing else. */
export interface FunctionSpec {
  readonly timeoutSeconds: number;
  readonly memoryMb: number;
  /** For a function that runs on a schedule. */
  readonly everySeconds?: number;
  readonly sendsTo: readonly QueueName[];
  readonly records?: readonly RecordAccess[];
  readonly blobs?: readonly BlobAccess[];
  /** Appends to the ledger. Whoever does also performs the commit's effects. */
  readonly appends?: true;
  readonly readsLedger?: true;
  /** Removes ledger entries and blobs. */
  readonly erases?: true;
  readonly setsTimers?: true;
  readonly publishes?: true;
  readonly callsModels?: true;
  readonly runsChecks?: true;
  /** Asks how many functions the account may run at once. */
  readonly readsQuota?: true;
  /** Checks a request for a task as `POST /tasks` does: it knows the agents and models, and asks the sandbox and the publisher. */
  readonly admitsTasks?: true;
  /** Holds adapters, and reads the projects' integrations and their secrets. */
  readonly usesIntegrations?: true;
  /** Puts a wake-up on the courier's queue. */
  readonly wakesCourier?: true;
  /** Looks at the queues and their mappings. */
  readonly diagnoses?: true;
}

export const SWEEP_INTERVAL_SECONDS = 60;
export const JANITOR_INTERVAL_SECONDS = 3_600;

export const QUEUES: Readonly<Record<QueueName, QueueSpec>> = {
  reports: { consumer: 'orchestrator', batchSize: 10, maxReceives: 10 },
  ...forEachRole((role) => ({ consumer: role, batchSize: 1, maxReceives: 5 })),
};

export const QUEUE_NAMES = Object.keys(QUEUES) as readonly QueueName[];

/** The events that can fire a schedule. None of them comes with every subtask. */
export const TRIGGER_TYPES: readonly string[] = [
  ...['task.completed', 'task.failed', 'task.cancelled', 'task.blocked', 'task.rated', 'subtask.failed'],
  ...['gate.validated', 'gate.reviewed', 'gate.overridden', 'package.released', 'budget.warning'],
  ...['escalation.opened', 'escalation.resolved', 'escalation.dismissed', 'message.sent', 'schedule.failed'],
];

export const SUBSCRIBERS: Readonly<Record<SubscriberName, SubscriberSpec>> = {
  learner: {
    types: ['task.completed', 'task.failed', 'task.cancelled', 'task.rated', 'escalation.resolved'],
    optIn: true,
    batchSize: 1,
  },
  scheduler: { types: ['schedule.due', ...TRIGGER_TYPES], optIn: true, batchSize: 10 },
  courier: { types: ['*'], optIn: true, batchSize: 10 },
  progress: {
    types: [
      ...['task.planning', 'task.running', 'task.paused', 'task.resumed', 'task.blocked', 'task.reopened'],
      ...['task.completed', 'task.failed', 'task.cancelled', 'task.rolled_back', 'package.released'],
      ...['subtask.started', 'subtask.completed', 'subtask.failed', 'subtask.blocked', 'plan.edited'],
      ...['escalation.opened', 'escalation.resolved', 'escalation.dismissed'],
    ],
    optIn: true,
    batchSize: 10,
  },
};

export const SUBSCRIBER_NAMES = Object.keys(SUBSCRIBERS) as readonly SubscriberName[];

/** How every subscriber is served. Two at once is the least that Lambda allows, and spares a small account. */
export const DELIVERY = { concurrency: 2, maxReceives: 12, keptDays: 14 } as const;

/** What it takes to load a task and perform a commit's effects. */
const EFFECTS = {
  sendsTo: ROLES,
  records: ['get', 'put', 'delete'],
  blobs: ['get', 'put'],
  readsLedger: true,
  setsTimers: true,
} as const;

/** A writer also counts running executions against the cap, and wakes the tasks that wait for a place. */
const WRITER = {
  ...EFFECTS,
  sendsTo: QUEUE_NAMES,
  records: [...EFFECTS.records, 'query', 'add'],
  appends: true,
} as const;

const AGENT = {
  sendsTo: ['reports'],
  records: ['get', 'query', 'put', 'add'],
  blobs: ['get', 'put'],
  callsModels: true,
  timeoutSeconds: 900,
} as const;

export const FUNCTIONS: Readonly<Record<FunctionName, FunctionSpec>> = {
  api: {
    ...WRITER,
    admitsTasks: true,
    publishes: true,
    readsQuota: true,
    diagnoses: true,
    wakesCourier: true,
    timeoutSeconds: 29,
    memoryMb: 1024,
  },
  // Its queue's visibility timeout follows from this, and is how long a crash stalls a task.
  orchestrator: { ...WRITER, timeoutSeconds: 10, memoryMb: 1024 },
  relay: { ...EFFECTS, publishes: true, timeoutSeconds: 60, memoryMb: 512 },
  sweeper: {
    ...WRITER,
    readsQuota: true,
    publishes: true,
    everySeconds: SWEEP_INTERVAL_SECONDS,
    timeoutSeconds: 55,
    // A whole core, since it has to visit every live task in that time.
    memoryMb: 1769,
  },
  janitor: {
    sendsTo: [],
    records: [...EFFECTS.records, 'query'],
    blobs: EFFECTS.blobs,
    readsLedger: true,
    appends: true,
    erases: true,
    everySeconds: JANITOR_INTERVAL_SECONDS,
    timeoutSeconds: 900,
    memoryMb: 1024,
  },
  // The only tasks that it starts are reflections, which the analysis role runs.
  learner: {
    ...WRITER,
    sendsTo: ['analysis', 'reports'],
    // Within SETTLE_MS, or it could file a task's lessons after the task was erased.
    timeoutSeconds: 110,
    memoryMb: 512,
  },
  scheduler: { ...WRITER, admitsTasks: true, publishes: true, timeoutSeconds: 60, memoryMb: 512 },
  // It reads a task only to word a notification.
  courier: {
    sendsTo: [],
    records: ['get', 'query', 'put', 'delete'],
    blobs: ['get'],
    readsLedger: true,
    usesIntegrations: true,
    wakesCourier: true,
    timeoutSeconds: 60,
    memoryMb: 256,
  },
  progress: {
    sendsTo: [],
    records: ['get', 'query', 'put'],
    blobs: ['get'],
    readsLedger: true,
    usesIntegrations: true,
    timeoutSeconds: 60,
    memoryMb: 256,
  },
  timer: { sendsTo: ['reports'], setsTimers: true, timeoutSeconds: 10, memoryMb: 256 },
  'dead-letters': {
    sendsTo: ['reports'],
    records: ['get'],
    blobs: ['get'],
    timeoutSeconds: 10,
    memoryMb: 256,
  },
  ...forEachRole((role): FunctionSpec =>
    role === 'code' || role === 'validator'
      ? { ...AGENT, runsChecks: true, memoryMb: 1024 }
      : { ...AGENT, memoryMb: role === 'reviewer' ? 1024 : 256 },
  ),
  publisher: { ...AGENT, usesIntegrations: true, memoryMb: 1024 },
};

export const FUNCTION_NAMES = Object.keys(FUNCTIONS) as readonly FunctionName[];

/** Runs checks in AWS. It is invoked directly, and holds no grant of its own. */
export const SANDBOX_FUNCTION = { timeoutSeconds: 660, memoryMb: 2048, diskMb: 4096 } as const;

/** Its disk holds each package three times: downloaded, installed and archived. */
export const INSTALLER_FUNCTION = { timeoutSeconds: 660, memoryMb: 2048, diskMb: 8192 } as const;

/** Runs once for each project, to hand over its runtime's Python. */
export const PYTHON_FUNCTION = { runtime: 'python3.13', timeoutSeconds: 120, memoryMb: 1024 } as const;
