import type { ComponentProps, ReactNode } from 'react';
import { collect, useRead } from '../../api/queries.js';
import { Options } from '../../ui/field.js';
import { useParam } from '../../ui/filters.js';

interface Props extends ComponentProps<'select'> {
  readonly initial: string;
  /** Offers the agents as this task has them. */
  readonly taskId?: string;
  /** What choosing none means, if that may be done. */
  readonly otherwise?: string;
}

export function AgentSelect({ initial, taskId, otherwise, ...rest }: Props): ReactNode {
  const { data = [] } = useRead(['agent-names', taskId], (muster, options) =>
    collect(muster.iterateAgents({ task_id: taskId, limit: 1_000 }, options)),
  );
  const names = new Set([initial, ...data.map(({ name }) => name)].filter(Boolean));
  return (
    <select defaultValue={initial} {...rest}>
      {otherwise && <option value="">{otherwise}</option>}
      <Options of={[...names].sort()} />
    </select>
  );
}

/** Keeps its choice in the address, as `agent`. */
export function AgentFilter(): ReactNode {
  const [agent = '', setAgent] = useParam('agent');
  return (
    <AgentSelect
      aria-label="Agent"
      otherwise="Any agent"
      initial={agent}
      onChange={({ target }) => setAgent(target.value)}
    />
  );
}
