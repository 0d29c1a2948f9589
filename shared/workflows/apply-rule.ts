/** Applies a step's condition, fan-out, loop or approval. It calls no model, and gives the same answer every time. */
import { decodeRecord } from '../core/versions.js';
import { approves, type FlowBrief } from '../domain/flow.js';
import type { Outcome } from '../domain/report.js';
import { excerpt } from '../domain/stored-text.js';
import { saveWorkspace } from '../workspace/workspace.js';
import { Drafter } from './drafter.js';
import { place, placeRound } from './expand.js';
import { holds } from './expression.js';
import {
  namer,
  refusal,
  required,
  workflowAt,
  type Frame,
  type Outputs,
  type Placed,
  type Program,
} from './frame.js';
import { readResults } from './results.js';
import type { StepContext } from './run-step.js';
import { parseReference, type Workflow } from './schema.js';
import { specsFor, storeRules } from './specs.js';

interface Situation extends StepContext {
  readonly flow: FlowBrief;
  readonly program: Program;
  readonly placed: Placed;
  readonly outputs: Outputs;
}

const MAX_QUESTION_CHARACTERS = 4_000;

async function completed(
  { dispatch: { workspaces: parents }, contents }: Situation,
  output: string,
): Promise<Outcome> {
  const workspace =
    parents.length > 1 ? await saveWorkspace(contents, { parents, changes: [] }) : (parents[0] ?? null);
  return { kind: 'completed', output: await contents.putText(output), workspace, wrote_files: false };
}

async function seekApproval(situation: Situation): Promise<Outcome> {
  const { answer, instructions } = situation.dispatch;
  if (!answer) {
    const question = excerpt(instructions, MAX_QUESTION_CHARACTERS);
    return {
      kind: 'escalated',
      reason: 'approval',
      request_id: 0,
      question,
      options: ['approve', 'reject'],
      priority: 'high',
    };
  }
  const text = answer.text?.trim() ?? '';
  if (approves(text)) return completed(situation, 'approve');
  if (situation.placed.step.on_reject === 'continue') return completed(situation, text);
  throw refusal(`A person rejected it: ${text}`);
}

async function nextRound(situation: Situation): Promise<Outcome> {
  const { program, placed, flow, outputs, contents, task, dispatch, ports, agents, models } = situation;
  const round = flow.rounds + 1;
  const drafter = new Drafter(program, flow.rule?.program);
  const drafts = placeRound(program, placed, round, outputs).map((each) => drafter.draftOf(each));
  if (drafts.length === 0) return completed(situation, '');
  const [root = ''] = program.keys();
  const { name: workflow } = parseReference(root);
  const setting = { ...task, storage: ports, agents, models, learning: dispatch.learning, workflow };
  const specs = await specsFor(drafts, setting, placed.id);
  const members = specs.map((spec, index) => ({
    ...spec,
    member: { group: placed.id, round, step: required(drafts[index]).step },
  }));
  return { kind: 'expanded', subtasks: await storeRules(members, contents) };
}

/** A loop that has used up its rounds fails, and each retry of it allows as many again. */
async function afterRound(situation: Situation): Promise<Outcome> {
  const {
    placed: { step, frame },
    flow: { members, rounds, is_retried },
    outputs,
    contents,
  } = situation;
  const results = await readResults(members, contents);
  const output = results.flatMap((each) => (each.is_output ? each.output : [])).join('\n\n');
  if (!step.repeat) return completed(situation, output);

  const { max, until, on_exhausted = 'fail' } = step.repeat;
  const inner = step.subtasks ? results.map((each) => [each.step, each] as const) : [];
  const subtasks = { ...outputs, ...outputsOf(inner), [step.id]: { output, status: 'completed' } };
  const isMet =
    until === undefined
      ? rounds >= max
      : holds('until', until, { ...frame.values, iteration: rounds, subtasks });
  if (isMet || (rounds >= max && on_exhausted === 'continue')) return completed(situation, output);
  if (rounds % max !== 0 || is_retried) return nextRound(situation);
  throw refusal(
    `Its until (${excerpt(until ?? '', 200)}) is still false after ${rounds} rounds. Retry it for up to ${max} more.`,
  );
}

function outputsOf(results: readonly (readonly [string, { output: string; skipped: boolean }])[]): Outputs {
  return Object.fromEntries(
    results.map(([name, { output, skipped }]) => [
      name,
      { output, status: skipped ? 'skipped' : 'completed' },
    ]),
  );
}

/** Resolves to undefined if the step is an agent's, and is to run. */
export async function applyRule(
  context: StepContext,
  flow: FlowBrief,
  results: ReadonlyMap<string, { output: string; skipped: boolean }>,
): Promise<Outcome | undefined> {
  const { contents, dispatch } = context;
  const rule = required(flow.rule ?? undefined);
  const { workflows } = decodeRecord(await contents.getText(rule.program)) as {
    workflows: [string, Workflow][];
  };
  const program = new Map(workflows);
  const frame = JSON.parse(await contents.getText(rule.frame)) as Frame;
  const placed = required(place(program, frame).find(({ step }) => step.id === rule.step));
  const { when = true, reads, approval } = placed.step;
  const idOf = namer(workflowAt(program, frame), frame);
  const outputs = outputsOf(reads.map((name) => [name, required(results.get(idOf(name)))]));

  if (flow.rounds === 0 && !holds('when', when, { ...frame.values, subtasks: outputs }))
    return { kind: 'skipped', reason: `Its condition is false: ${excerpt(String(when), 500)}` };
  if (dispatch.kind !== 'flow') return undefined;
  const situation = { ...context, flow, program, placed, outputs };
  if (approval !== undefined) return seekApproval(situation);
  return flow.rounds === 0 ? nextRound(situation) : afterRound(situation);
}
