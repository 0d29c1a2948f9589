/** A group is a subtask that adds others, its members, and then depends on them: a fan-out, a loop or a nested workflow. */
import type { FlowBrief } from './flow.js';
import { findSubtask, lastOf, subtaskOf, type Graph } from './graph.js';
import type { SubtaskSpec } from './plan.js';
import { isDone, type Subtask } from './subtask.js';

/** A plan edit may have removed or replaced the group, which leaves its members as plain subtasks. */
function groupOf(graph: Graph, { member }: Pick<SubtaskSpec, 'member'>): Subtask | undefined {
  const group = member && findSubtask(graph, member.group);
  return group?.kind === 'flow' && !group.retired ? group : undefined;
}

export function membersOf(graph: Graph, { id, kind, depends_on }: Subtask): Subtask[] {
  if (kind !== 'flow') return [];
  return depends_on.map((other) => subtaskOf(graph, other)).filter(({ member }) => member?.group === id);
}

/** The subtask, its members, their members, and so on. */
export function familyOf(graph: Graph, subtask: Subtask): Subtask[] {
  const family = [subtask];
  for (const each of family) family.push(...membersOf(graph, each));
  return family;
}

/**
 * The members that must go when all but `kept` is undone: those of each round in which nothing is kept. Such a round
 * may have followed from an output that is about to change. If it did not, its group adds it again just as it was.
 */
export function withdrawnMembers(graph: Graph, kept: ReadonlySet<Subtask>): Set<Subtask> {
  const roundOf = ({ member }: Subtask): string => `${member?.group ?? ''} ${member?.round ?? 0}`;
  const begun = new Set<string>();
  for (const subtask of kept) {
    for (let each: Subtask | undefined = subtask; each?.member; each = groupOf(graph, each))
      begun.add(roundOf(each));
  }
  return new Set(
    graph.subtasks.filter((each) => !each.retired && groupOf(graph, each) && !begun.has(roundOf(each))),
  );
}

/** Whatever depended on a member that has gone waits for its group instead. */
export function rewired<Node extends Pick<SubtaskSpec, 'id' | 'depends_on'>>(
  graph: Graph,
  node: Node,
  gone: ReadonlySet<string>,
): Node {
  if (!node.depends_on.some((id) => gone.has(id))) return node;
  const heirOf = (id: string): string => {
    const group = gone.has(id) && groupOf(graph, subtaskOf(graph, id));
    return group ? heirOf(group.id) : id;
  };
  return { ...node, depends_on: [...new Set(node.depends_on.map(heirOf))].filter((id) => id !== node.id) };
}

/** A group does without the members that an edit removes. */
export function withoutMembers(graph: Graph, subtask: Subtask, removed: ReadonlySet<string>): Subtask {
  const lost = membersOf(graph, subtask).filter(({ id }) => removed.has(id));
  return rewired(graph, subtask, new Set(lost.map(({ id }) => id)));
}

function resultOf({ id, status, output }: Subtask): FlowBrief['results'][number] {
  return { subtask_id: id, skipped: status === 'skipped', output: output ?? '' };
}

function latestRoundOf(graph: Graph, group: Subtask): { rounds: number; latest: Subtask[] } {
  const members = membersOf(graph, group);
  const rounds = members.reduce((most, { member }) => Math.max(most, member?.round ?? 0), 0);
  return { rounds, latest: members.filter(({ member }) => member?.round === rounds) };
}

/** The members whose outputs, joined, are the group's. */
export function outputMembersOf(graph: Graph, group: Subtask): Subtask[] {
  const { latest } = latestRoundOf(graph, group);
  const step = group.flow?.output;
  return step === undefined
    ? lastOf(graph, latest)
    : latest.filter(({ member, bypassed }) => member?.step === step && !bypassed);
}

export function flowBriefOf(graph: Graph, subtask: Subtask): FlowBrief | undefined {
  if (!subtask.flow) return undefined;
  const { rounds, latest } = latestRoundOf(graph, subtask);
  const chosen = new Set(outputMembersOf(graph, subtask));
  const read = subtask.flow.reads.flatMap((id) => findSubtask(graph, id) ?? []);
  return {
    ...subtask.flow,
    results: read.filter(isDone).map(resultOf),
    rounds,
    members: latest.map((each) => ({
      ...resultOf(each),
      step: each.member?.step ?? '',
      is_output: chosen.has(each),
    })),
    is_retried: subtask.manual && subtask.last_error !== null,
  };
}
