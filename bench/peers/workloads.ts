export interface Step {
  readonly id: string;
  /** Only earlier steps. */
  readonly dependsOn: readonly string[];
  readonly delayMs: number;
  readonly outputBytes: number;
}

export interface Workload {
  readonly name: string;
  readonly steps: readonly Step[];
  /** How many copies run at once. */
  readonly tasks: number;
}

const SHORT_OUTPUT_BYTES = 64;
const LONG_OUTPUT_BYTES = 4_096;

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

export function step(id: string, dependsOn: string[], delayMs = 0, outputBytes = SHORT_OUTPUT_BYTES): Step {
  return { id, dependsOn, delayMs, outputBytes };
}

function chain(length: number, outputBytes?: number): Step[] {
  return range(length).map((index) => step(`s${index}`, index ? [`s${index - 1}`] : [], 0, outputBytes));
}

function fanOut(width: number, delayMs: number): Step[] {
  const branches = range(width).map((index) => `s${index}`);
  return [...branches.map((id) => step(id, [], delayMs)), step('join', branches, delayMs)];
}

/** Mulberry32. */
function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Eight layers of five steps, each after one or two of the layer before. Delays are lognormal around 200 ms. */
function unevenGraph(seed: number): Step[] {
  const width = 5;
  const random = seededRandom(seed);
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return range(8 * width).map((index) => {
    const layerBefore = index - (index % width) - width;
    const first = Math.floor(random() * width);
    const picks = random() < 0.5 ? [first] : [first, (first + 1 + Math.floor(random() * 4)) % width];
    const parents = layerBefore < 0 ? [] : picks.map((pick) => `s${layerBefore + pick}`);
    return step(`s${index}`, parents, Math.round(200 * Math.exp(0.8 * normal())));
  });
}

export const CHAIN: Workload = { name: 'chain', steps: chain(50), tasks: 1 };
export const FAN_OUT: Workload = { name: 'fan-out', steps: fanOut(200, 200), tasks: 1 };
export const LOAD: Workload = { name: 'load', steps: chain(5), tasks: 100 };
/** Nine is the first seed at which waiting for whole layers costs what it does at the median. */
export const UNEVEN: Workload = { name: 'uneven', steps: unevenGraph(9), tasks: 1 };
export const STORE_50: Workload = { name: 'store-50', steps: chain(50, LONG_OUTPUT_BYTES), tasks: 1 };
export const STORE_500: Workload = { name: 'store-500', steps: chain(500, LONG_OUTPUT_BYTES), tasks: 1 };

/** For each step, the heaviest path that ends with it. */
function longestPaths(steps: readonly Step[], weightOf: (step: Step) => number): number[] {
  const ends = new Map<string, number>();
  for (const each of steps) {
    ends.set(each.id, weightOf(each) + Math.max(0, ...each.dependsOn.map((id) => ends.get(id) ?? 0)));
  }
  return [...ends.values()];
}

export function criticalPathMs(steps: readonly Step[]): number {
  return Math.max(...longestPaths(steps, ({ delayMs }) => delayMs));
}

/** The steps by depth, for systems that cannot start one before its whole layer is ready. */
export function layersOf(steps: readonly Step[]): Step[][] {
  const depths = longestPaths(steps, () => 1);
  return range(Math.max(...depths)).map((layer) => steps.filter((_, index) => depths[index] === layer + 1));
}

/** The steps that nothing depends on. Their outputs are a run's result. */
export function lastSteps(steps: readonly Step[]): string[] {
  const needed = new Set(steps.flatMap(({ dependsOn }) => dependsOn));
  return steps.map(({ id }) => id).filter((id) => !needed.has(id));
}

/** Hands each step, in order, to `start` with the promise of its inputs, and gives the last steps' outputs. */
export function runAsPromises(
  steps: readonly Step[],
  start: (step: Step, inputs: Promise<string[]>) => Promise<string>,
): Promise<string[]> {
  const outputs = new Map<string, Promise<string>>();
  const outputsOf = (ids: readonly string[]): Promise<string[]> =>
    Promise.all(ids.flatMap((id) => outputs.get(id) ?? []));
  for (const each of steps) outputs.set(each.id, start(each, outputsOf(each.dependsOn)));
  return outputsOf(lastSteps(steps));
}
