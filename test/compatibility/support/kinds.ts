/** What the fixtures must hold. The compiler asks for a line here for each new kind of record or step. */
import type { StepName } from '../../../shared/core/journal.js';
import type { keys } from '../../../shared/core/keys.js';
import type { Answers } from './answers.js';
import type { AwsItems } from './stages.js';

/** Each is matched against a partition and a sort key, with a space between. Null is for what the scenario leaves out. */
const KEYS: Record<keyof typeof keys, RegExp | null> = {
  liveMarker: /^#live#/,
  snapshot: / #snapshot$/,
  ofTask: /#task_\w+ /,
  cap: /#task_\w+ #cap$/,
  gauge: / #gauge#/,
  mail: / #~mail#/,
  counter: / #counter#/,
  lease: / #lease$/,
  journal: /#j /,
  projectCap: /#budget #cap$/,
  projectCounter: /#budget #\d/,
  learning: /#learning\//,
  locks: /#locks /,
  spend: /#spend /,
  dailySpend: /#daily-spend /,
  spendSummed: /#janitor #spend$/,
  endpoint: /#endpoints #./,
  endpoints: /#endpoints /,
  // A slot lasts only as long as one model call.
  endpointSlots: null,
  context: /#shared#context /,
  contextReceipts: /#receipts#context /,
  cacheSettings: /#cache#settings /,
  cache: /#cache#subtasks#/,
  runners: /#runners /,
  offers: /#offers /,
  definitions: /#definitions /,
  versions: /#versions\//,
  integrations: /#integrations /,
  apiKeys: /#keys /,
  sessions: /#sessions /,
  statistics: /#statistics#/,
  audit: /#audit /,
  rateLimit: /#rate#/,
  archive: / #archive$/,
  inventories: /#inventories /,
  tidied: /#janitor #tidied$/,
  tasks: /#tasks /,
  taskShelf: /#tasks#/,
  spans: /#spans#/,
  escalations: /#escalations /,
  escalationsIn: /#escalations#/,
  projects: /^#projects /,
  places: /^#places#/,
  line: /#line#/,
  // It holds only a time, and is written only while several projects wait.
  served: null,
  chores: /^#chores /,
  lastSweep: /^#schedules #sweeper$/,
  janitors: /^#janitors /,
  watchers: /^#watchers /,
  mcpServers: /^#mcp-servers /,
};

const RECORDS = { ...KEYS, run: / #run#/, pages: /#cache#pages#/, responses: /#cache#responses#/ };

/** By what a transcript calls each. */
const STEPS: Record<StepName, string> = {
  advice: 'advice',
  cache: 'cache',
  prompt: 'prompt',
  tool: 'tool_result',
  answer: 'answer',
  check: 'check',
  permission: 'permission',
  intent: 'intent',
  tools: 'tools',
  wait: 'wait',
  mail: 'mail',
  compaction: 'compaction',
};

export function missingRecords({ tables }: AwsItems): string[] {
  const stored = Object.values(tables).flatMap((items) => items.map(({ pk, sk }) => `${pk?.S} ${sk?.S}`));
  return Object.entries(RECORDS)
    .filter(([, pattern]) => pattern && !stored.some((key) => pattern.test(key)))
    .map(([name]) => name);
}

export function missingSteps({ answers }: Answers): string[] {
  const steps = Object.values<any>(answers).flatMap((body) => body.steps ?? []);
  return Object.values(STEPS).filter((name) => !steps.some(({ type }) => type === name));
}
