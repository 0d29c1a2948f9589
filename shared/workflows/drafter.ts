/** Fills in the texts of a workflow's steps, and notes what each reads. */
import { encodeRecord } from '../core/versions.js';
import { plannedSubtaskSchema, type PlannedSubtask, type SubtaskSpec } from '../domain/plan.js';
import { excerpt, type StoredText } from '../domain/stored-text.js';
import { hasCode } from '../errors.js';
import { holds } from './expression.js';
import {
  filler,
  namer,
  refusal,
  requireInstructions,
  workflowAt,
  type Frame,
  type Placed,
  type Program,
} from './frame.js';
import { isGroup, WORKFLOW_LIMITS, type Step } from './schema.js';
import { render, textOf } from './text.js';

function describeGroup({ for_each, repeat, workflow }: Step): string {
  const body = workflow === undefined ? 'its subtasks' : `the workflow ${workflow}`;
  if (for_each !== undefined) return `Runs ${body} for each of ${excerpt(textOf(for_each), 500)}.`;
  if (!repeat) return `Runs ${body}.`;
  return repeat.until
    ? `Repeats ${body} until ${repeat.until}, at most ${repeat.max} times.`
    : `Repeats ${body} ${repeat.max} times.`;
}

/** A step that is sure to be skipped may name what is not there, as one with `when: has(item.page)` does. */
function renderStep(step: Step, frame: Frame, idOf: (name: string) => string): ReturnType<typeof render> {
  const { instructions, approval, when = true } = step;
  const template = instructions ?? approval ?? '';
  try {
    return render(template, filler(frame, idOf));
  } catch (error) {
    if (!hasCode(error, 'invalid_input') || !isRuledOut(when, frame)) throw error;
    return render(template, filler({ ...frame, is_vague: true }, idOf));
  }
}

/** False too for a condition that needs an output. */
function isRuledOut(when: string | boolean, { values }: Frame): boolean {
  try {
    return !holds('when', when, values);
  } catch {
    return false;
  }
}

/** A step with its text filled in, which has yet to be given its agent. */
export interface Draft extends PlannedSubtask {
  readonly depends_on: string[];
  readonly step: string;
  readonly is_control: boolean;
  /** Its instructions are not yet all there. */
  readonly is_partial: boolean;
  readonly flow?: SubtaskSpec['flow'];
}

/** Programs and frames are texts in its drafts, until `storeRules` has seen them. */
export class Drafter {
  readonly #frames = new WeakMap<Frame, string>();
  #characters = 0;

  constructor(
    private readonly program: Program,
    private readonly stored: StoredText = encodeRecord({ workflows: [...program] }),
  ) {}

  draftOf({ id, step, frame, depends_on }: Placed): Draft {
    const idOf = namer(workflowAt(this.program, frame), frame);
    const { text: instructions, quotes } = isGroup(step)
      ? { text: describeGroup(step), quotes: [] }
      : renderStep(step, frame, idOf);
    this.#count(requireInstructions(id, instructions));

    const is_control = isGroup(step) || step.approval !== undefined;
    const hasRule = is_control || step.when !== undefined;
    const flow = {
      reads: hasRule ? step.reads.map(idOf) : [...new Set(quotes.map(({ subtask_id }) => subtask_id))],
      quotes,
      rule: hasRule ? { program: this.stored, frame: this.#textOf(frame), step: step.id } : null,
      ...(step.output !== undefined && { output: step.output }),
      ...(step.approval !== undefined && ({ is_approval: true } as const)),
    };
    return {
      // Every field that a plan's subtask may have goes through, whatever it is.
      ...Object.fromEntries(
        Object.entries(step).filter(([field]) => Object.hasOwn(plannedSubtaskSchema.shape, field)),
      ),
      ...{ id, instructions, depends_on, step: step.id, is_control },
      is_partial: quotes.length > 0 || frame.is_vague === true,
      ...((hasRule || quotes.length > 0) && { flow }),
    };
  }

  #textOf(frame: Frame): string {
    const text = this.#frames.get(frame) ?? this.#count(JSON.stringify(frame));
    this.#frames.set(frame, text);
    return text;
  }

  #count(text: string): string {
    const { roundCharacters: limit } = WORKFLOW_LIMITS;
    if ((this.#characters += text.length) <= limit) return text;
    throw refusal(`Its subtasks would hold more than ${limit} characters. Supply long texts as files.`);
  }
}
