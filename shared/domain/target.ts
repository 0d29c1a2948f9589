/** Where a task reads from, and where it publishes to. */
import { z } from 'zod';

export const MAX_TARGETS = 10;
/** They travel in the ledger and in dispatches. */
const MAX_OPTIONS_CHARACTERS = 16_000;

const integration = z.string().min(1).max(100).describe("The name of one of the project's integrations.");
const options = z
  .record(z.string(), z.unknown())
  .refine(
    (given) => JSON.stringify(given).length <= MAX_OPTIONS_CHARACTERS,
    `give at most ${MAX_OPTIONS_CHARACTERS} characters`,
  )
  .default({})
  .describe('As its adapter defines them.');

export const targetSchema = z.strictObject({ to: integration, options });
export const targetsSchema = z.array(targetSchema).max(MAX_TARGETS);
export const readingSchema = z.strictObject({ from: integration, options });

export type Target = z.output<typeof targetSchema>;

const byName = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);

/** Equal for targets that differ only in the order of their fields. */
export function identityOf({ to, options }: Target): string {
  return JSON.stringify([to, options], (_, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(byName))
      : value,
  );
}

export function distinctTargets(targets: readonly Target[]): Target[] {
  return [...new Map(targets.map((target) => [identityOf(target), target])).values()];
}
