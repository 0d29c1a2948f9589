import type { ReactNode } from 'react';
import type { Subtask } from '../../../sdk/index.js';
import { StatusIcon } from '../../ui/badge.js';
import type { TabProps } from './tab.js';

/** Opens a subtask's panel. */
export function SubtaskButton({
  subtask: { id, status },
  select,
}: {
  subtask: Subtask;
  select: TabProps['select'];
}): ReactNode {
  return (
    <button className="row link" title={`${id}, ${status}`} onClick={() => select(id)}>
      <StatusIcon status={status} />
      <span className="clip">{id}</span>
    </button>
  );
}
