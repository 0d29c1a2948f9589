import type { Subtask, Task } from '../../sdk/index.js';

const STYLES: Readonly<Record<Subtask['status'], string>> = {
  pending: 'stroke:#8b949e',
  queued: 'stroke:#2f81f7',
  running: 'stroke:#2f81f7,stroke-width:3px',
  blocked: 'stroke:#d29922,stroke-width:3px',
  completed: 'stroke:#2ea043,stroke-width:2px',
  failed: 'stroke:#f85149,stroke-width:3px',
  cancelled: 'stroke:#8b949e,stroke-dasharray:4',
  skipped: 'stroke:#8b949e,stroke-dasharray:4',
};

export interface Edge {
  readonly from: string;
  readonly to: string;
  readonly kind: 'dependency' | 'delegation';
}

export function edgesOf({ subtasks }: Pick<Task, 'subtasks'>): Edge[] {
  return subtasks.flatMap(({ id: to, depends_on, parent }): Edge[] => [
    ...depends_on.map((from) => ({ from, to, kind: 'dependency' as const })),
    ...(parent === null ? [] : [{ from: parent, to, kind: 'delegation' as const }]),
  ]);
}

/** Mermaid reads Markdown and HTML in a label, so all but the plainest characters become entities. */
function label(text: string): string {
  return text.replace(/[^A-Za-z0-9 -]/gu, (character) => `#${character.codePointAt(0) ?? 0};`);
}

/** Nodes are numbered, since a planner may choose an id such as `end`, which is Mermaid's own word. */
export function toMermaid(task: Pick<Task, 'subtasks'>): string {
  const nodes = new Map(task.subtasks.map(({ id }, index) => [id, `n${index}`]));
  const lines = [
    ...task.subtasks.map(
      ({ id, agent, status }, index) =>
        `n${index}["${label(id)}<br/>${label(agent)}, ${status}"]:::${status}`,
    ),
    ...edgesOf(task).flatMap(({ from, to, kind }) => {
      const ends = [from, to].flatMap((id) => nodes.get(id) ?? []);
      return ends.length === 2 ? ends.join(kind === 'dependency' ? ' --> ' : ' -.-> ') : [];
    }),
    ...[...new Set(task.subtasks.map(({ status }) => status))].map(
      (status) => `classDef ${status} ${STYLES[status]}`,
    ),
  ];
  return ['flowchart LR', ...lines].join('\n  ');
}
