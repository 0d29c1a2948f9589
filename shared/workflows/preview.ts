/** Lays out all of a workflow that can be known before it runs, by the rules that will run it. */
import { LIMITS } from '../domain/limits.js';
import { hasCode } from '../errors.js';
import { Drafter, type Draft } from './drafter.js';
import { place, placeBody, placeRound } from './expand.js';
import { holds, usesOf } from './expression.js';
import { refusal, type Frame, type Placed, type Program } from './frame.js';
import { DEFAULT_MAX_ITEMS, isGroup } from './schema.js';
import { placeholdersIn, textOf } from './text.js';

export interface Foreseen extends Draft {
  readonly runs: 'yes' | 'no' | 'maybe';
  readonly group: string | null;
  /** What is uncertain about it, or why it is skipped. */
  readonly note: string | null;
  /** How many subtasks it may come to stand for, if every list and loop around it reaches its limit. */
  readonly at_most: number;
}

type Surroundings = Pick<Foreseen, 'runs' | 'group' | 'at_most'> & { readonly after: string[] };

interface Rounds {
  readonly rounds: Placed[][];
  /** How many times as many there may be. */
  readonly growth: number;
  readonly note?: string;
}

/** A list that is not yet known is shown with this many items. */
const ASSUMED_ITEMS = 3;
/** After this long, what is left to judge counts as unknown. */
const PATIENCE_MS = 3_000;

class Preview {
  readonly subtasks: Foreseen[] = [];
  readonly #drafter: Drafter;
  readonly #deadline = performance.now() + PATIENCE_MS;

  constructor(private readonly program: Program) {
    this.#drafter = new Drafter(program);
  }

  walk(steps: readonly Placed[], around: Surroundings): void {
    for (const placed of steps) {
      const depends_on = placed.depends_on.length > 0 ? placed.depends_on : around.after;
      const { runs, note } = naming(placed, () => this.#likelihoodOf(placed));
      const draft = naming(placed, () => this.#drafter.draftOf({ ...placed, depends_on }));
      const own = { ...around, runs: runs === 'yes' ? around.runs : runs };
      const plan =
        isGroup(placed.step) && runs !== 'no' ? naming(placed, () => this.#roundsOf(placed)) : undefined;

      let latest: string[] = [];
      for (const round of plan?.rounds ?? []) {
        const at_most = around.at_most * (plan?.growth ?? 1);
        this.walk(round, { runs: own.runs, group: placed.id, at_most, after: [...depends_on, ...latest] });
        latest = round.map(({ id }) => id);
      }
      const { group, at_most } = around;
      const notes = [note, plan?.note].filter(Boolean).join(' ');
      const foreseen = { ...draft, depends_on: [...depends_on, ...latest], runs: own.runs, group, at_most };
      if (this.subtasks.push({ ...foreseen, note: notes || null }) > LIMITS.subtasks)
        throw refusal(
          `The workflow would make more than ${LIMITS.subtasks} subtasks. Give it fewer items or rounds.`,
        );
    }
  }

  /** Whether an expression, or the texts in a value, need nothing that is yet to happen. */
  #isKnown({ is_vague }: Frame, expression: unknown, value?: unknown): boolean {
    const found =
      typeof expression === 'string'
        ? usesOf(expression)
        : { uses: placeholdersIn(textOf(expression ?? value ?? '')) };
    const roots = 'uses' in found ? found.uses.map(({ path }) => path[0]) : [];
    return (
      performance.now() < this.#deadline && !roots.includes('subtasks') && !(is_vague && roots.length > 0)
    );
  }

  #likelihoodOf({ step: { when }, frame }: Placed): Pick<Foreseen, 'runs'> & { note?: string } {
    if (when === undefined) return { runs: 'yes' };
    if (!this.#isKnown(frame, when)) return { runs: 'maybe', note: `Only if ${String(when)}.` };
    return holds('when', when, frame.values)
      ? { runs: 'yes' }
      : { runs: 'no', note: `Its condition is false: ${String(when)}` };
  }

  #roundsOf(placed: Placed): Rounds {
    const { for_each, repeat, inputs, max_items = DEFAULT_MAX_ITEMS } = placed.step;
    const vague = { ...placed, frame: { ...placed.frame, is_vague: true } };
    if (for_each !== undefined && !this.#isKnown(placed.frame, for_each)) {
      const shown = Math.min(ASSUMED_ITEMS, max_items);
      const bodies = numbersTo(shown).flatMap((index) =>
        placeBody(this.program, vague, index, { index, item: undefined }, {}),
      );
      return {
        rounds: [bodies],
        growth: max_items / shown,
        note: `Its list is not yet known: ${shown} of up to ${max_items} items are shown.`,
      };
    }
    const group = this.#isKnown(placed.frame, undefined, inputs) ? placed : vague;
    const most = repeat?.max ?? 1;
    const shown = repeat?.until === undefined ? most : 1;
    return {
      rounds: numbersTo(shown).map((round) => placeRound(this.program, group, round, {})),
      growth: most / shown,
      ...(shown < most && { note: `The first of up to ${most} rounds is shown.` }),
    };
  }
}

const numbersTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

function naming<Value>({ id }: Placed, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw hasCode(error, 'invalid_input') ? refusal(`Subtask "${id}" cannot run. ${error.message}`) : error;
  }
}

/** In plan order, with each group after its members. Throws for whatever would be sure to fail on these inputs. */
export function preview(program: Program, frame: Frame): Foreseen[] {
  const walker = new Preview(program);
  walker.walk(place(program, frame), { runs: 'yes', group: null, at_most: 1, after: [] });
  return walker.subtasks;
}
