import { Handle, Position, type Node, type NodeProps } from '@xyflow/react';
import { createContext, memo, use, type ReactNode } from 'react';
import type { Subtask } from '../../../sdk/index.js';
import { StatusIcon, STATUSES } from '../../ui/badge.js';
import type { Linked } from './layout.js';

export interface Step extends Linked {
  readonly status: Subtask['status'];
  readonly agent: string;
  /** A few words in the corner, such as its time. */
  readonly note: string;
}

export type StepNode = Node<{ step: Step; isSelected: boolean }>;

export const SelectContext = createContext<((id: string) => void) | undefined>(undefined);

export const GraphNode = memo(function GraphNode({
  data: { step, isSelected },
  sourcePosition = Position.Right,
  targetPosition = Position.Left,
}: NodeProps<StepNode>): ReactNode {
  const select = use(SelectContext);
  const { id, status, agent, note } = step;
  return (
    <>
      <Handle type="target" position={targetPosition} isConnectable={false} />
      <button
        className="node"
        data-tone={STATUSES[status].tone}
        data-status={status}
        aria-pressed={isSelected}
        title={id}
        onClick={() => select?.(id)}
      >
        <span className="row">
          <StatusIcon status={status} />
          <span className="visually-hidden">{status}</span>
          <span className="clip strong">{id}</span>
        </span>
        <span className="row muted small">
          <span className="clip grow">{agent}</span>
          {note}
        </span>
      </button>
      <Handle type="source" position={sourcePosition} isConnectable={false} />
    </>
  );
});
