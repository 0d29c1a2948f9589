import {
  ModelError,
  type ModelErrorOptions,
  type ModelReply,
  type ModelRequest,
  type Models,
  type TokenCount,
} from '../../../shared/ports/models.js';
import type { Call, Witness } from '../audit/witness.js';
import type { Process } from '../world/process.js';
import type { World } from '../world/world.js';
import { nextMove } from './script.js';

const MAIN_MODEL = 'main';

const FAILURES = {
  'model: overloaded': { fault: 'transient', rejected: true },
  'model: unreachable': { fault: 'transient', rejected: true, symptom: 'unreachable' },
  'model: unavailable': { fault: 'transient', rejected: true, symptom: 'unavailable' },
  'model: connection broke': { fault: 'transient', rejected: false },
  'model: Retry-After': { fault: 'rate_limited', rejected: true },
  'model: context overflow': { fault: 'context_overflow', rejected: true },
  'model: bad key': { fault: 'permanent', rejected: true },
} satisfies Record<string, ModelErrorOptions>;

export const TROUBLES = [
  ...(Object.keys(FAILURES) as (keyof typeof FAILURES)[]),
  'model: refusal',
  'model: length',
  'model: no usage',
  'model: very slow',
] as const;

export function nanoUsdOf(model: string, { input_tokens, output_tokens }: TokenCount): number {
  return (input_tokens * 1_000 + output_tokens * 4_000) * (model === MAIN_MODEL ? 1 : 2);
}

/** The model's end of the wire. It bills when a request arrives, whether or not anyone waits for the reply. */
export class Provider {
  readonly #troubleRate: number;
  /** How near the bills come to the worst case. */
  readonly #greed: number;
  readonly #fallbacks: string[];
  /** A time in which the main model fails every call in the same way. */
  readonly #spell: { trouble: keyof typeof FAILURES; fromMs: number; untilMs: number } | undefined;

  constructor(
    private readonly world: World,
    private readonly witness: Witness,
  ) {
    this.#troubleRate = world.random.pick([0, 0.1, 0.2, 0.4]);
    this.#greed = world.random.pick([0.25, 0.25, 0.6, 1]);
    const { random, scheduler } = world;
    this.#fallbacks = random.chance(0.4) ? ['spare'] : [];
    const fromMs = scheduler.nowMs + random.spread(100, 20_000);
    const trouble = random.pick(['model: unavailable', 'model: unreachable', 'model: Retry-After'] as const);
    const lengthMs = random.chance(0.05) ? 1_000_000 : random.spread(1_000, 120_000);
    this.#spell = random.chance(0.15) ? { trouble, fromMs, untilMs: fromMs + lengthMs } : undefined;
  }

  modelsFor(process: Process): Models {
    return {
      fallbacks: this.#fallbacks,
      resolve: ({ model }) => model ?? MAIN_MODEL,
      costUsd: (model, tokens) => Promise.resolve(nanoUsdOf(model, tokens) / 1e9),
      complete: async (request, signal) => {
        if (signal.aborted) throw new ModelError('Aborted.', { fault: 'transient', rejected: true });
        const { call, latencyMs, outcome } = await process.perform('call', 'calls the model', () =>
          this.#answer(process, request),
        );
        try {
          await process.clock.sleep(latencyMs, signal);
        } catch {
          this.world.note('call aborted');
          throw new ModelError('Aborted.', { fault: 'transient', rejected: false });
        } finally {
          call.endedStep = this.world.scheduler.step;
        }
        if (outcome instanceof ModelError) throw outcome;
        return outcome;
      },
    };
  }

  #answer(
    process: Process,
    request: ModelRequest,
  ): { call: Call; latencyMs: number; outcome: ModelReply | ModelError } {
    const { random } = this.world;
    const trouble = this.#troubleFor(request);
    this.world.occurred.add(`call to the ${request.model} model`);
    if (trouble) this.world.note(trouble);
    const latencyMs =
      trouble === 'model: very slow' ? random.spread(20_000, 1_200_000) : random.spread(50, 6_000);
    const call = this.witness.sawCall(process, request);

    const failure: ModelErrorOptions | undefined = FAILURES[trouble as keyof typeof FAILURES];
    if (!failure?.rejected) call.billed = this.#count(request, trouble === 'model: length');
    if (failure) {
      const retryAfterMs = failure.fault === 'rate_limited' ? random.spread(200, 120_000) : undefined;
      return { call, latencyMs, outcome: new ModelError(trouble!, { ...failure, retryAfterMs }) };
    }

    const finish =
      trouble === 'model: length' ? 'length' : trouble === 'model: refusal' ? 'refusal' : 'complete';
    const move =
      finish === 'complete'
        ? nextMove(random, request, call.id, this.world.isSociable)
        : { content: 'I will' };
    call.isWhole = finish !== 'length';
    call.approves = move.approves;
    const tool_calls = (move.tools ?? []).map(([name, parameters], index) => ({
      id: `call-${call.id}-${index}`,
      name,
      arguments: JSON.stringify(parameters),
    }));
    const message = { content: move.content ?? '', tool_calls, provider_data: { reply_id: call.id } };
    const estimated = trouble === 'model: no usage';
    return {
      call,
      latencyMs,
      outcome: { message: { role: 'assistant', ...message }, finish, tokens: call.billed, estimated },
    };
  }

  #troubleFor({ model }: ModelRequest): (typeof TROUBLES)[number] | undefined {
    const { random, scheduler } = this.world;
    const spell = model === MAIN_MODEL ? this.#spell : undefined;
    if (spell && spell.fromMs <= scheduler.nowMs && scheduler.nowMs < spell.untilMs) return spell.trouble;
    return random.chance(this.#troubleRate) ? random.pick(TROUBLES) : undefined;
  }

  #count({ messages, tools, maxOutputTokens }: ModelRequest, fillsCap: boolean): TokenCount {
    const bytes = Buffer.byteLength(JSON.stringify([messages, tools]));
    const most = Math.ceil(maxOutputTokens * this.#greed);
    return {
      input_tokens: Math.ceil(bytes * this.#greed),
      output_tokens: fillsCap ? maxOutputTokens : this.world.random.between(1, most),
    };
  }
}
