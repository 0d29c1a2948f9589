import { z } from 'zod';
import type { Operations } from './operations.js';

export interface Call<Api = Operations> {
  readonly api: Api;
  /** Aborts when the client cancels or hangs up. */
  readonly signal: AbortSignal;
  /** Tells a client that asked for it. `progress` must grow, and `message` must be Muster's own words. */
  readonly report: (progress: number, message: string) => Promise<void>;
}

/** What a tool does to the world. Editors go by this in deciding when to ask their user first. */
export const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  saves: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  starts: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  steers: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  repeats: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
} as const;

interface ToolSpec<Input, Output, Api> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly effect: keyof typeof EFFECTS;
  readonly input: z.ZodType<Input>;
  readonly output: z.ZodType<Output>;
  run(input: Input, call: Call<Api>): Promise<NoInfer<Output>>;
}

export type Tool<Api = Operations> = ToolSpec<unknown, object, Api>;

export function tool<Input, Output extends object, Api = Operations>(
  spec: ToolSpec<Input, Output, Api>,
): Tool<Api> {
  return spec;
}

/** It goes into a path, where a dot or a slash could lead to another route. */
export const idSchema = z.string().regex(/^[\w-]{1,100}$/, 'is not an id; give one that Muster returned');
export const taskInput = z.strictObject({ task_id: idSchema });

export const pagingInput = z.strictObject({
  cursor: z.string().max(400).optional().describe("The last page's next_cursor."),
  limit: z.int().min(1).max(50).default(20),
});
