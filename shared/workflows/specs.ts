/** Makes the ledger's subtasks of a workflow's drafted steps. */
import { inputProblems } from '../agents/contract.js';
import { forEachAtOnce } from '../concurrency.js';
import type { Contents } from '../core/contents.js';
import { DEFAULTS } from '../domain/limits.js';
import { specsOf, type PlannedSubtask, type SubtaskSpec } from '../domain/plan.js';
import { staffingOf } from '../domain/staffing.js';
import type { StoredText } from '../domain/stored-text.js';
import { invalidInput, type Problem } from '../errors.js';
import { predictGroups, staff, type Setting } from '../learning/staffing.js';
import type { Draft } from './drafter.js';
import { required } from './frame.js';

export const CONTROL_AGENT = 'coordinator';

function controlSpec({
  id,
  instructions,
  depends_on,
  priority = 0,
}: PlannedSubtask & Pick<SubtaskSpec, 'depends_on'>): SubtaskSpec {
  const core = { kind: 'flow', agent: CONTROL_AGENT, role: 'analysis' } as const;
  return {
    id,
    ...core,
    instructions,
    depends_on,
    priority,
    max_attempts: DEFAULTS.maxAttempts,
    timeout_seconds: null,
  };
}

/** Gives each step that names a skill its agent. `group` waits for all of these, if they are its members. */
export async function specsFor(
  drafts: readonly Draft[],
  setting: Setting,
  group?: string,
): Promise<SubtaskSpec[]> {
  const refuse = (among: readonly { id: string }[], problems: readonly Problem[]): never => {
    const named = (field: string): string =>
      field.replace(
        /^subtasks\[(\d+)\]/,
        (_, index: string) => `subtask "${among[Number(index)]?.id ?? ''}"`,
      );
    throw invalidInput(problems.map(({ field, message }) => ({ field: named(field), message })));
  };
  const work = drafts.filter(({ is_control }) => !is_control);
  const controls = drafts.filter(({ is_control }) => is_control).map(controlSpec);
  const depends_on = drafts.map(({ id }) => id);
  const current = group === undefined ? controls : [controlSpec({ id: group, instructions: '', depends_on })];

  const staffed = await staff(work, { ...setting, current });
  const checked = 'problems' in staffed ? staffed : specsOf(staffed.subtasks, await setting.agents.roles());
  if ('problems' in checked) return refuse(work, checked.problems);
  const whole = checked.specs.filter((_, index) => !work[index]?.is_partial);
  const unfit = await inputProblems(whole, setting.agents);
  if (unfit.length > 0) return refuse(whole, unfit);

  const specs = new Map([...checked.specs, ...controls].map((spec) => [spec.id, spec]));
  const times = await predictGroups(
    drafts.filter(({ is_control }) => is_control),
    setting,
  );
  return drafts.map(({ id, flow }) => ({
    ...required(specs.get(id)),
    ...(flow && { flow }),
    ...staffingOf({ predicted: times.get(id) }),
  }));
}

const STORED_AT_ONCE = 32;

/** Puts each long program and frame into a blob, once. The ledger names them all, so they last as long as the task. */
export async function storeRules(specs: readonly SubtaskSpec[], contents: Contents): Promise<SubtaskSpec[]> {
  const texts = specs.flatMap(({ flow }) => (flow?.rule ? [flow.rule.program, flow.rule.frame] : []));
  const stored = new Map<StoredText, StoredText>();
  await forEachAtOnce(new Set(texts), STORED_AT_ONCE, async (text) =>
    stored.set(text, typeof text === 'string' ? await contents.putText(text) : text),
  );
  return specs.map((spec) => {
    if (!spec.flow?.rule) return spec;
    const { program, frame, step } = spec.flow.rule;
    const rule = { program: required(stored.get(program)), frame: required(stored.get(frame)), step };
    return { ...spec, flow: { ...spec.flow, rule } };
  });
}
