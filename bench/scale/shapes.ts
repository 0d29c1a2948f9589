/** Plans that can be made in any size. */

interface Step {
  readonly id: string;
  readonly agent: string;
  readonly instructions: string;
  readonly depends_on: string[];
  readonly claims?: string[];
}

export interface Shape {
  readonly plan: (size: number) => Step[];
  /** Sent before the first step, to a topic that no agent follows. */
  readonly mail?: readonly string[];
}

const LAYERS = 10;

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

function step(index: number, parents: readonly number[]): Step {
  const depends_on = parents.map((parent) => `s${parent}`);
  return { id: `s${index}`, agent: 'analysis', instructions: `Do part ${index}.`, depends_on };
}

const chain = (size: number): Step[] => range(size).map((index) => step(index, index > 0 ? [index - 1] : []));

/** Each step is after two of the layer before. */
function layers(size: number): Step[] {
  const width = size / LAYERS;
  return range(size).map((index) => {
    const layerBefore = index - (index % width) - width;
    return step(index, layerBefore < 0 ? [] : [index - width, layerBefore + ((index + 1) % width)]);
  });
}

export const SHAPES = {
  chain: { plan: chain },
  'fan-out': {
    plan: (size) => range(size).map((index) => step(index, index === size - 1 ? range(index) : [])),
  },
  layers: { plan: layers },
  /** All are ready, and each claims a file of its own and one that all claim, so they run one at a time. */
  claims: {
    plan: (size) =>
      range(size).map((index) => ({ ...step(index, []), claims: [`src/part${index}.ts`, 'src/index.ts'] })),
  },
  mail: { plan: chain, mail: range(20).map((index) => `Notice ${index}. `.padEnd(8_000, 'News. ')) },
} satisfies Record<string, Shape>;
