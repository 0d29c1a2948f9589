import OpenAI from 'openai';
import type { MusterClient } from '../clients/sdk/index.js';

export interface Step {
  readonly id: string;
  /** Default: `analysis`. */
  readonly agent?: string;
  readonly delayMs: number;
  /** Only earlier steps. */
  readonly depends_on: string[];
  /** A tool that the model calls once before it answers, and its arguments. */
  readonly call?: readonly [tool: string, parameters: object];
}

export function chain(length: number): Step[] {
  return Array.from({ length }, (_, index) => ({
    id: `s${index}`,
    delayMs: 0,
    depends_on: index > 0 ? [`s${index - 1}`] : [],
  }));
}

/** Six layers of six steps, of 100 to 1,200 ms, each after two of the layer before. Waiting for whole layers would show. */
export function unevenGraph(): Step[] {
  const width = 6;
  return Array.from({ length: width * width }, (_, index) => {
    const layerBefore = index - (index % width) - width;
    const parents = layerBefore < 0 ? [] : [index - width, layerBefore + ((index + 1) % width)];
    return {
      id: `s${index}`,
      delayMs: 100 + ((index * index * 7 + index) % 12) * 100,
      depends_on: parents.map((parent) => `s${parent}`),
    };
  });
}

export function criticalPathMs(steps: readonly Step[]): number {
  const ends = new Map<string, number>();
  for (const { id, delayMs, depends_on } of steps) {
    ends.set(id, delayMs + Math.max(0, ...depends_on.map((parent) => ends.get(parent) ?? 0)));
  }
  return Math.max(...ends.values());
}

const instructionsOf = ({ id, delayMs, call }: Step): string =>
  `Do ${id}. [[delay:${delayMs}]]${call ? ` [[call:${call[0]}:${JSON.stringify(call[1])}]]` : ''}`;

/** Milliseconds from sending the task to hearing that it completed, while watching all its events. */
export async function timeMuster(client: MusterClient, steps: readonly Step[]): Promise<number> {
  const subtasks = steps.map((step) => ({
    id: step.id,
    agent: step.agent ?? 'analysis',
    instructions: instructionsOf(step),
    depends_on: step.depends_on,
  }));
  const startedMs = performance.now();
  const { id } = await client.createTask({ goal: 'Benchmark', plan: { subtasks } });
  for await (const { type } of client.watchTask(id)) {
    if (type === 'task.completed') return performance.now() - startedMs;
    if (type === 'task.blocked') break;
  }
  throw new Error(
    `The benchmark's task did not complete: ${JSON.stringify((await client.getTask(id)).error)}`,
  );
}

/** The same streamed calls, in the same order, from promises that store nothing. */
export async function timeBareLoop(baseURL: string, steps: readonly Step[]): Promise<number> {
  const openai = new OpenAI({ baseURL, apiKey: 'bench' });
  const outputs = new Map<string, Promise<string>>();

  async function run(step: Step): Promise<string> {
    const inputs = await Promise.all(step.depends_on.map((id) => outputs.get(id) ?? Promise.resolve('')));
    const messages = [{ role: 'user' as const, content: [...inputs, instructionsOf(step)].join('\n') }];
    let text = '';
    for await (const { choices } of await openai.chat.completions.create({
      model: 'bench',
      messages,
      stream: true,
    })) {
      text += choices[0]?.delta.content ?? '';
    }
    return text;
  }

  const startedMs = performance.now();
  for (const step of steps) outputs.set(step.id, run(step));
  await Promise.all(outputs.values());
  return performance.now() - startedMs;
}
