/** Where each kind of record lives. These are stored, so they never change. */
import type { Purse } from '../domain/learning.js';
import { derivedId } from '../hash.js';
import type { RecordKey, TaskRef } from '../ports/storage.js';

const LIVE_SHARDS = 8;

export const LIVE_PARTITIONS: readonly string[] = Array.from(
  { length: LIVE_SHARDS },
  (_, shard) => `#live#${shard}`,
);

const ofTask = ({ project, task_id }: TaskRef, sort: string): RecordKey => ({
  partition: `${project}#${task_id}`,
  sort,
});

/** The partitions that an agent uses, as patterns. In AWS it is granted no others, such as those of keys and the audit log. */
export const AGENT_PARTITIONS: readonly string[] = [
  '*#task_*',
  '*#exec_*',
  '*#budget',
  '*#endpoints',
  '*#context',
  '*#slots#*',
  '*#runners',
  '*#offers',
  '*#cache#*',
];

/** What is learned. An agent may read these, and never write them. */
export const LEARNED_PARTITIONS: readonly string[] = ['*#learning', '*#learning/*'];

const ofPurse = (project: string, purse: Purse, sort: string): RecordKey => ({
  partition: `${project}#budget`,
  sort: purse === 'project' ? sort : `${purse}#${sort}`,
});

export const keys = {
  liveMarker({ project, task_id }: TaskRef, life: number): RecordKey {
    const shard = parseInt(derivedId(project, task_id).slice(0, 4), 16) % LIVE_SHARDS;
    return { partition: `#live#${shard}`, sort: `${project}#${task_id}#${life}` };
  },
  snapshot: (task: TaskRef): RecordKey => ofTask(task, 'snapshot'),
  /** The partition of the task's own records. */
  ofTask: (task: TaskRef): string => ofTask(task, '').partition,
  cap: (task: TaskRef): RecordKey => ofTask(task, 'cap'),
  gauge: (task: TaskRef, agent: string, model: string): RecordKey => ofTask(task, `gauge#${agent}#${model}`),
  /** These sort after all else in the partition, so that reading on from one gives only mail. */
  mail: (task: TaskRef, number: number): RecordKey =>
    ofTask(task, `~mail#${String(number).padStart(5, '0')}`),
  counter: (task: TaskRef, epoch: number): RecordKey => ofTask(task, `counter#${epoch}`),
  lease: (project: string, executionId: string): RecordKey => ({
    partition: `${project}#${executionId}`,
    sort: 'lease',
  }),
  journal: (project: string, executionId: string): string => `${project}#${executionId}#j`,
  projectCap: (project: string, purse: Purse = 'project'): RecordKey => ofPurse(project, purse, 'cap'),
  projectCounter: (project: string, period: string, epoch: number, purse: Purse = 'project'): RecordKey =>
    ofPurse(project, purse, `${period}#${epoch}`),
  learning: (project: string, part?: string): string => `${project}#learning${part ? `/${part}` : ''}`,
  locks: (project: string, repository: string): RecordKey => ({
    partition: `${project}#locks`,
    sort: repository,
  }),
  spend: (project: string): string => `${project}#spend`,
  dailySpend: (project: string): string => `${project}#daily-spend`,
  spendSummed: (project: string): RecordKey => ({ partition: `${project}#janitor`, sort: 'spend' }),
  endpoint: (project: string, model: string): RecordKey => ({
    partition: `${project}#endpoints`,
    sort: model,
  }),
  endpoints: (project: string): string => `${project}#endpoints`,
  endpointSlots: (project: string, model: string): string => `${project}#slots#${model}`,
  /** A task's shared context, or with no task the project's. */
  context: (project: string, taskId = 'shared'): string => `${project}#${taskId}#context`,
  contextReceipts: (project: string, taskId = 'shared'): string => `${project}#${taskId}#receipts#context`,
  cacheSettings: (project: string): RecordKey => ({ partition: `${project}#cache#settings`, sort: '' }),
  cache: (project: string, kind: string, shard: number): string => `${project}#cache#${kind}#${shard}`,
  runners: (project: string): string => `${project}#runners`,
  offers: (project: string): string => `${project}#offers`,
  definitions: (project: string): RecordKey => ({ partition: `${project}#definitions`, sort: 'head' }),
  /** A user chooses the name, so no "#" comes before it: it could then match one of `AGENT_PARTITIONS`. */
  versions: (project: string, kind: string, name: string): string => `${project}#versions/${kind}/${name}`,
  integrations: (project: string): string => `${project}#integrations`,
  apiKeys: (project: string): string => `${project}#keys`,
  sessions: (project: string): string => `${project}#sessions`,
  statistics: (project: string, scale: string): string => `${project}#statistics#${scale}`,
  audit: (project: string): string => `${project}#audit`,
  rateLimit: (project: string, holder: string): RecordKey => ({
    partition: `${project}#rate#${holder}`,
    sort: '',
  }),
  archive: (task: TaskRef): RecordKey => ofTask(task, 'archive'),
  inventories: (project: string): string => `${project}#inventories`,
  tidied: (project: string): RecordKey => ({ partition: `${project}#janitor`, sort: 'tidied' }),
  tasks: (project: string): string => `${project}#tasks`,
  taskShelf: (project: string, shelf: string): string => `${project}#tasks#${shelf}`,
  spans: (project: string, shard: number): string => `${project}#spans#${shard}`,
  escalations: (project: string): string => `${project}#escalations`,
  escalationsIn: (project: string, status: string): string => `${project}#escalations#${status}`,

  // The deployment's own. No project's name is empty, so none can reach these.
  projects: '#projects',
  places: (pool: number): RecordKey => ({ partition: `#places#${pool}`, sort: '' }),
  line: (pool: number): string => `#line#${pool}`,
  served: (pool: number, project: string): RecordKey => ({ partition: `#served#${pool}`, sort: project }),
  chores: '#chores',
  /** Its version is the time before which the janitor may take the rows of spend to be whole. */
  lastSweep: { partition: '#schedules', sort: 'sweeper' },
  sweeperRun: { partition: '#schedules', sort: 'sweeper-run' },
  janitors: '#janitors',
  watchers: '#watchers',
  mcpServers: '#mcp-servers',
} as const;
