import type { ReactNode } from 'react';
import { Link } from 'wouter';

/** A place in the console. Each part stays one part, whatever it holds. */
export function pathOf(...parts: string[]): string {
  return `/${parts.map(encodeURIComponent).join('/')}`;
}

export function TaskLink({
  id,
  subtask,
  children,
}: {
  id: string;
  subtask?: string | null | undefined;
  children?: ReactNode;
}): ReactNode {
  return (
    <Link href={pathOf('tasks', id) + (subtask ? `?subtask=${encodeURIComponent(subtask)}` : '')} title={id}>
      {children ?? <code>{id.slice(0, 12)}</code>}
    </Link>
  );
}

export function AgentLink({ name }: { name: string }): ReactNode {
  return <Link href={pathOf('agents', name)}>{name}</Link>;
}
