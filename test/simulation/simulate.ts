import { openEscalations } from '../../shared/domain/task.js';
import { SWEEP_INTERVAL_SECONDS, type FunctionName } from '../../shared/topology.js';
import { Person } from './actors/person.js';
import { budgetHolds } from './audit/budget.js';
import {
  capHolds,
  eventsAreWhole,
  markersMatchTasks,
  noHandlerBroke,
  scheduleIsKept,
} from './audit/ledger.js';
import { packagesAreProven } from './audit/packages.js';
import { isSettled, nothingHangs, nothingIsBoughtTwice, nothingIsLost } from './audit/promises.js';
import type { Audit } from './audit/run.js';
import { keptWorkIsReused, plansAwaitApproval } from './audit/steering.js';
import { childrenServeTheirParents, claimsExclude, mailArrivesOnce } from './audit/team.js';
import { compareViews } from './audit/views.js';
import { workflowsFollowTheirRules } from './audit/workflows.js';
import { Platform, type Plant } from './world/platform.js';
import { World } from './world/world.js';

const MINUTE_MS = 60_000;
const SWEEP_MS = SWEEP_INTERVAL_SECONDS * 1_000;
/** A deployment that is still busy after this much is taken to be busy for ever. */
const MAX_SWEEPS = 1_000;
const MAX_STEPS = 400_000;
/** Longer than the sweeper keeps the marker of a commit that never came. */
const AFTERMATH_MS = 61 * MINUTE_MS;
/** A project's budget renews for ever, so what is due later than this is not waited for. */
const HORIZON_MS = 3 * AFTERMATH_MS;

const OUTAGE_VICTIMS: readonly FunctionName[] = [
  'orchestrator',
  'relay',
  'sweeper',
  'analysis',
  'code',
  'validator',
];

const AUDITS = {
  'nothing acknowledged is lost': nothingIsLost,
  'nothing stored is bought again': nothingIsBoughtTwice,
  'a budget is never exceeded': budgetHolds,
  'no package without proof': packagesAreProven,
  'no task hangs': nothingHangs,
  'kept work is reused': keptWorkIsReused,
  'plans await approval': plansAwaitApproval,
  'workflows follow their rules': workflowsFollowTheirRules,
  'children serve their parents': childrenServeTheirParents,
  'mail arrives once': mailArrivesOnce,
  'claims exclude each other': claimsExclude,
  'events are whole': eventsAreWhole,
  'the schedule is kept': scheduleIsKept,
  'the cap on executions holds': capHolds,
  'markers match tasks': markersMatchTasks,
  'no handler broke': noHandlerBroke,
} satisfies Record<string, Audit>;

export type Rule = keyof typeof AUDITS | 'views agree with the ledger';

export interface Violation {
  readonly rule: Rule;
  readonly detail: string;
}

export interface Options {
  readonly plant?: Plant;
  /** Makes every plan large enough for a snapshot, which few are by chance. */
  readonly large?: boolean;
  /** Whether agents work together. Default: by chance. */
  readonly sociable?: boolean;
  /** Ends the run early. A planted fault may make one that never ends. */
  readonly maxSteps?: number;
  /** Is given a line for everything that happens. It has no effect on what does. */
  readonly trace?: (line: string) => void;
}

export interface Result {
  readonly violations: readonly Violation[];
  /** The faults, commands and events that the run met. */
  readonly occurred: ReadonlySet<string>;
}

/** One run of a whole deployment. The same seed, on the same code, gives the same run. */
export async function simulate(
  seed: number,
  { plant, trace, sociable, large = false, maxSteps = MAX_STEPS }: Options = {},
): Promise<Result> {
  const world = new World(seed, trace, sociable);
  const platform = new Platform(world, plant);
  const person = new Person(platform);

  person.startTasks(large);
  scheduleDisasters(platform);
  const cameToRest = await runToRest(platform, person, maxSteps);
  const differences = cameToRest ? await inspect(platform) : [];

  const { storage, stream, witness, maxRunning } = platform;
  const { submissions, commands, projectCaps, workflows } = person;
  const run = {
    storage,
    stream,
    witness,
    maxRunning,
    submissions,
    commands,
    projectCaps,
    workflows,
    cameToRest,
  };
  const violations = [
    ...Object.entries(AUDITS).flatMap(([rule, audit]) => [...audit(run)].map((detail) => ({ rule, detail }))),
    ...differences.map((detail) => ({ rule: 'views agree with the ledger', detail })),
  ];
  return { violations: violations as Violation[], occurred: world.occurred };
}

function scheduleDisasters(platform: Platform): void {
  const { world } = platform;
  const { scheduler, random } = world;
  const soon = (action: () => void): void => void scheduler.after(random.spread(200, 2 * MINUTE_MS), action);
  for (let restarts = random.pick([0, 0, 0, 0, 1, 2]); restarts > 0; restarts--)
    soon(() => platform.restart());
  if (random.chance(0.25)) {
    const victim = random.pick(OUTAGE_VICTIMS);
    soon(() => world.beginOutage(victim, random.between(1, 15) * MINUTE_MS));
  }
}

/** Sweeps each minute, with faults at first and then without, until nothing is left to happen. */
async function runToRest(platform: Platform, person: Person, maxSteps: number): Promise<boolean> {
  const { world, witness } = platform;
  const { scheduler, random } = world;
  const stormySweeps = random.spread(2, 20);
  await scheduler.runFor(random.between(1, SWEEP_MS), maxSteps);
  for (let sweeps = 0; sweeps < MAX_SWEEPS && scheduler.step < maxSteps; sweeps++) {
    if (sweeps === stormySweeps) world.calm();
    const isWaiting = !person.attend() && witness.tasks.every(isSettled);
    const deadlines = witness.tasks.flatMap(openEscalations).flatMap(({ deadline }) => deadline ?? []);
    const quietMs = isWaiting
      ? Math.min(scheduler.nextMs, ...deadlines.map(Date.parse)) - scheduler.nowMs
      : 0;
    if (quietMs > HORIZON_MS) return true;
    void platform.sweep();
    await scheduler.runFor(Math.max(SWEEP_MS, quietMs), maxSteps);
  }
  return false;
}

/** Lets the sweeper tidy up, then compares what the deployment shows with its ledger. */
async function inspect(platform: Platform): Promise<string[]> {
  const { scheduler } = platform.world;
  platform.world.calm();
  const differences = scheduler
    .sleep(AFTERMATH_MS)
    .then(() => platform.sweep())
    .then(() => compareViews(platform));
  await scheduler.runFor(2 * AFTERMATH_MS, Infinity);
  return differences;
}
