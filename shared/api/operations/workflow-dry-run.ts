/** Shows what a workflow would do with some inputs. It calls no model and stores nothing. */
import { cleanText } from '../../decode-text.js';
import { sourceOf } from '../../definitions/drafts.js';
import { notFound, type Found } from '../../definitions/read.js';
import { excerpt } from '../../domain/stored-text.js';
import { invalidInput } from '../../errors.js';
import { findStored } from '../../workflows/find.js';
import { CONTROL_AGENT } from '../../workflows/specs.js';
import { prepareWorkflow } from '../new-task/workflow-start.js';
import type { Caller } from '../route.js';
import type { DryRunRequest, DryRunView } from '../schemas/workflow.js';
import { acceptedContent } from './definition-changes.js';
import { estimatePlan } from './estimate.js';

/** Ten thousand subtasks must fit in one answer. */
const MAX_SHOWN_CHARACTERS = 2_000_000;
const MAX_INSTRUCTION_CHARACTERS = 2_000;

async function chosen(
  name: string,
  reference: string,
  { source, version }: DryRunRequest,
  caller: Caller,
): Promise<Found> {
  const named = { kind: 'workflow', name } as const;
  if (source === undefined) {
    const found = await findStored(reference, caller.definitions);
    if (!found) throw notFound({ ...named, name: reference });
    return found;
  }
  if (version !== undefined)
    throw invalidInput([{ field: 'version', message: 'cannot be given with a source; give one of them' }]);
  const content = await acceptedContent(named, sourceOf('workflow', cleanText(source), false), caller);
  return { ...named, stored: undefined, content };
}

export async function dryRun(name: string, request: DryRunRequest, caller: Caller): Promise<DryRunView> {
  const { version, inputs, max_parallel, checked } = request;
  const workflow = version === undefined ? name : `${name}@${version}`;
  const found = await chosen(name, workflow, request, caller);
  const { goal, run, foreseen, parameters } = await prepareWorkflow({ workflow, inputs }, caller, found);

  const items = foreseen.map((each) => ({
    ...each,
    ...(each.is_control && { agent: CONTROL_AGENT, skill: undefined }),
    is_free: each.is_control || each.runs === 'no',
  }));
  const estimate = await estimatePlan(
    {
      subtasks: items,
      max_parallel,
      workflow: name,
      checked: checked === true || parameters?.package === true,
    },
    caller,
  );
  const parts = new Map(estimate.subtasks.map((part) => [part.id, part]));
  const paid = items.filter(({ is_free }) => !is_free);
  const most = (field: 'tokens' | 'cost_usd'): number =>
    paid.reduce(
      (sum, { id, at_most }) => sum + at_most * (parts.get(id)?.[field] ?? 0),
      estimate.gate?.[field] ?? 0,
    );
  const room = Math.min(MAX_INSTRUCTION_CHARACTERS, Math.floor(MAX_SHOWN_CHARACTERS / 2 / items.length));

  return {
    goal,
    inputs: run.inputs,
    subtasks: items.map(({ id, is_control, depends_on, group, instructions, runs, note }) => ({
      id,
      kind: is_control ? 'flow' : 'work',
      agent: parts.get(id)?.agent ?? '',
      depends_on,
      group,
      runs,
      instructions: excerpt(instructions, room),
      note: note && excerpt(note, room),
    })),
    estimate: {
      ...estimate,
      at_most: {
        subtasks: Math.round(paid.reduce((sum, { at_most }) => sum + at_most, 0)),
        tokens: Math.round(most('tokens')),
        cost_usd: estimate.cost_usd === null ? null : Number(most('cost_usd').toPrecision(6)),
      },
    },
  };
}
