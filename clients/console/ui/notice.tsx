import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { MusterClientError, type FieldProblem } from '../../sdk/index.js';
import { revealed } from './format.js';

const ICONS = { info: Info, good: CircleCheck, warning: TriangleAlert, bad: CircleAlert };

export function Notice({ tone, children }: { tone: keyof typeof ICONS; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div className="grow">{typeof children === 'string' ? revealed(children) : children}</div>
    </div>
  );
}

export function Problems({ of }: { of: readonly FieldProblem[] }): ReactNode {
  return (
    <ul className="plain">
      {of.map(({ line, field, message }, index) => (
        <li key={index}>
          {line !== undefined && <strong>Line {line}: </strong>}
          {field && <code>{field}</code>} {message}
        </li>
      ))}
    </ul>
  );
}

export function Fault({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  const problems = error instanceof MusterClientError ? error.errors : [];
  return <Notice tone="bad">{problems.length > 0 ? <Problems of={problems} /> : error.message}</Notice>;
}
