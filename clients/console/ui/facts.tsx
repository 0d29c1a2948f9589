import type { ReactNode } from 'react';

type Named = Readonly<Record<string, ReactNode>>;

function Entries({ of }: { of: Named }): ReactNode {
  return Object.entries(of)
    .filter(([, value]) => value !== null && value !== undefined && value !== false && value !== '')
    .map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ));
}

/** Names beside their values. One with no value is left out. */
export function Facts({ of }: { of: Named }): ReactNode {
  return (
    <dl className="facts">
      <Entries of={of} />
    </dl>
  );
}

/** The same, in a row of large figures. */
export function Figures({ of }: { of: Named }): ReactNode {
  return (
    <dl className="figures card">
      <Entries of={of} />
    </dl>
  );
}

/** How much of a whole is used, under the words that say so. */
export function Meter({
  share,
  warns,
  children,
}: {
  share: number;
  warns?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      {children}
      <span className="meter" data-tone={warns && share >= 0.8 ? 'warning' : 'info'} aria-hidden>
        <span style={{ width: `${Math.min(share, 1) * 100}%` }} />
      </span>
    </>
  );
}
