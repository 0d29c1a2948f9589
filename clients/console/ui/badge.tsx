import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleX,
  Hand,
  LoaderCircle,
  SkipForward,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Subtask, Task } from '../../sdk/index.js';
import { sentence } from './format.js';

export type Tone = 'neutral' | 'info' | 'good' | 'warning' | 'bad';
type Status = Task['status'] | Subtask['status'];

/** Each has a shape of its own, so that none is told by colour alone. */
export const STATUSES: Readonly<Record<Status, { tone: Tone; icon: LucideIcon }>> = {
  pending: { tone: 'neutral', icon: CircleDashed },
  queued: { tone: 'info', icon: CircleDot },
  planning: { tone: 'info', icon: LoaderCircle },
  running: { tone: 'info', icon: LoaderCircle },
  paused: { tone: 'warning', icon: CirclePause },
  blocked: { tone: 'warning', icon: Hand },
  completed: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  cancelled: { tone: 'neutral', icon: Ban },
  skipped: { tone: 'neutral', icon: SkipForward },
};

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function StatusIcon({ status }: { status: Status }): ReactNode {
  const { tone, icon: Icon } = STATUSES[status];
  return <Icon data-tone={tone} className={Icon === LoaderCircle ? 'toned spin' : 'toned'} />;
}

export function StatusBadge({ status }: { status: Status }): ReactNode {
  return (
    <Badge tone={STATUSES[status].tone}>
      <StatusIcon status={status} />
      {sentence(status)}
    </Badge>
  );
}
