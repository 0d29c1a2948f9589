/** Every configuration that is measured. */
import type { DbosSettings } from './systems/dbos.ts';
import type { LangGraphSettings } from './systems/langgraph.ts';
import type { MastraSettings } from './systems/mastra.ts';
import type { MusterSettings } from './systems/muster.ts';
import type { TemporalSettings } from './systems/temporal.ts';

export const SUITE_NAMES = ['speed', 'graphs', 'crash', 'storage'] as const;
export type SuiteName = (typeof SUITE_NAMES)[number];

export type Variant = {
  readonly name: string;
  readonly suites: readonly SuiteName[];
  /** Where it is slow and another variant of its system does better. These run with `--all`, or if it is named. */
  readonly outdoneIn?: readonly SuiteName[];
  readonly env?: NodeJS.ProcessEnv;
} & (
  | { readonly system: 'bare' }
  | { readonly system: 'muster'; readonly settings: MusterSettings }
  | { readonly system: 'langgraph'; readonly settings: LangGraphSettings }
  | { readonly system: 'mastra'; readonly settings: MastraSettings }
  | { readonly system: 'dbos'; readonly settings: DbosSettings }
  | { readonly system: 'temporal'; readonly settings: TemporalSettings; readonly serverFlags?: string[] }
);

const FAST_TEMPORAL_SERVER = [
  ...['journal_mode=WAL', 'synchronous=NORMAL'].flatMap((pragma) => ['--sqlite-pragma', pragma]),
  ...[
    'system.enableActivityEagerExecution=true',
    'system.enableEagerWorkflowStart=true',
    'history.transferProcessorMaxPollRPS=1000',
  ].flatMap((value) => ['--dynamic-config-value', value]),
];

export const VARIANTS: readonly Variant[] = [
  { name: 'bare', system: 'bare', suites: ['speed', 'graphs'] },
  {
    // As installed, but that the default of 16 at once would split the fan-out into waves.
    name: 'muster',
    system: 'muster',
    suites: SUITE_NAMES,
    settings: { task: { max_parallel: 1_000 } },
  },
  {
    // The work that a peer's step does and no more: an agent with no tools, and no cache.
    name: 'muster-tuned',
    system: 'muster',
    suites: SUITE_NAMES,
    settings: {
      task: { max_parallel: 1_000, cache: false },
      agent: { role: 'analysis', prompt: 'Answer.' },
    },
  },
  {
    name: 'langgraph-graph',
    system: 'langgraph',
    suites: ['speed'],
    outdoneIn: ['graphs', 'crash', 'storage'],
    settings: { api: 'graph', state: 'merged' },
  },
  {
    name: 'langgraph-graph-delta',
    system: 'langgraph',
    suites: [],
    outdoneIn: ['storage'],
    settings: { api: 'graph', state: 'delta' },
  },
  {
    // Resumed, it gave wrong outputs: its tasks must be made in a fixed order for that.
    name: 'langgraph-fn',
    system: 'langgraph',
    suites: ['speed', 'graphs', 'storage'],
    settings: { api: 'functional', upFront: false },
  },
  {
    name: 'langgraph-fn-up-front',
    system: 'langgraph',
    suites: ['crash'],
    outdoneIn: ['graphs'],
    settings: { api: 'functional', upFront: true },
  },
  {
    name: 'mastra',
    system: 'mastra',
    suites: ['speed', 'graphs', 'storage'],
    outdoneIn: ['crash'],
    settings: {},
  },
  {
    name: 'mastra-v2',
    system: 'mastra',
    suites: ['speed', 'storage'],
    outdoneIn: ['graphs'],
    settings: { storageVersion: 2 },
  },
  {
    name: 'mastra-fast-recovery',
    system: 'mastra',
    suites: ['crash'],
    env: { MASTRA_AGENT_THREAD_LEASE_TTL_MS: '2000' },
    settings: { recovery: { workflowScanIntervalMs: 1_000 } },
  },
  {
    name: 'dbos',
    system: 'dbos',
    suites: ['speed', 'storage'],
    outdoneIn: ['graphs', 'crash'],
    settings: { upFront: false },
  },
  { name: 'dbos-up-front', system: 'dbos', suites: ['graphs', 'crash'], settings: { upFront: true } },
  { name: 'temporal', system: 'temporal', suites: [], outdoneIn: SUITE_NAMES, settings: {} },
  {
    name: 'temporal-tuned',
    system: 'temporal',
    suites: ['speed', 'graphs', 'storage'],
    serverFlags: FAST_TEMPORAL_SERVER,
    settings: { eager: true },
  },
  {
    name: 'temporal-fast-recovery',
    system: 'temporal',
    suites: ['crash'],
    settings: { heartbeatTimeoutMs: 2_000, stickyTimeoutMs: 1_000, workflowTaskTimeoutMs: 2_000 },
  },
];
