/** What a step says to the mock model, and what that answers. The same for every system. */
import { createHash } from 'node:crypto';
import { lastSteps, type Step } from './workloads.ts';

export interface Prompt {
  readonly run: string;
  readonly step: Omit<Step, 'dependsOn'>;
  readonly inputs: readonly string[];
}

const MARKER = /\[\[step (\S+) (\S+) (\d+) (\d+)]]/;
const OUTPUT = /<[A-Za-z0-9+/]{62,}>/g;

export function markerOf(run: string, { id, delayMs, outputBytes }: Step): string {
  return `[[step ${run} ${id} ${delayMs} ${outputBytes}]]`;
}

/** Outputs are bracketed, so that they are found whatever a system writes around them. */
export function outputsIn(text: string): string[] {
  return text.match(OUTPUT) ?? [];
}

export function readPrompt(text: string): Prompt | undefined {
  const [, run, id, delayMs, outputBytes] = MARKER.exec(text) ?? [];
  if (!run || !id) return undefined;
  const step = { id, delayMs: Number(delayMs), outputBytes: Number(outputBytes) };
  return { run, step, inputs: outputsIn(text) };
}

/** A hash of the step and its inputs, so that right last outputs show that the whole run was right. */
export function answerTo({ id, outputBytes }: Prompt['step'], inputs: readonly string[]): string {
  const hash = createHash('shake256', { outputLength: (outputBytes * 3) / 4 });
  return `<${hash
    .update([id, ...inputs].join('\n'))
    .digest('base64')
    .slice(2)}>`;
}

export function expectedOutputs(steps: readonly Step[]): string[] {
  const outputs = new Map<string, string>();
  const outputsOf = (ids: readonly string[]): string[] => ids.flatMap((id) => outputs.get(id) ?? []);
  for (const step of steps) outputs.set(step.id, answerTo(step, outputsOf(step.dependsOn)));
  return outputsOf(lastSteps(steps));
}
