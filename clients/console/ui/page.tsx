import { ChevronLeft, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface PageProps {
  readonly title: string;
  readonly badge?: ReactNode;
  /** One line on what the page is for. */
  readonly about?: ReactNode;
  readonly parent?: readonly [title: string, href: string];
  readonly actions?: ReactNode;
  /** Takes the window's height, for content that scrolls by itself. */
  readonly fills?: boolean;
  readonly children: ReactNode;
}

const MAX_TITLE_CHARACTERS = 60;

export function Page({ title, badge, about, parent, actions, fills, children }: PageProps): ReactNode {
  return (
    <div className="page" data-fills={fills}>
      <title>{`${title.slice(0, MAX_TITLE_CHARACTERS)} · Muster`}</title>
      <div className="page-head">
        <div className="page-title">
          {parent && (
            <Link href={parent[1]} className="parent-link">
              <ChevronLeft />
              {parent[0]}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {about && <div className="muted">{about}</div>}
        </div>
        <div className="row wrap">{actions}</div>
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  readonly title?: ReactNode;
  readonly actions?: ReactNode;
  /** For content that reaches the card's edges, such as a table. */
  readonly flush?: boolean;
  readonly children: ReactNode;
}

export function Card({ title, actions, flush, children }: CardProps): ReactNode {
  return (
    <section className="card">
      {title && (
        <div className="card-head">
          <h2 className="grow">{title}</h2>
          {actions}
        </div>
      )}
      {flush ? children : <div className="padded stack">{children}</div>}
    </section>
  );
}

interface EmptyProps {
  readonly icon?: LucideIcon;
  readonly title: string;
  readonly text?: ReactNode;
  readonly children?: ReactNode;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      {Icon && <Icon className="empty-icon" />}
      <p className="strong">{title}</p>
      {text && <p className="muted">{text}</p>}
      {children}
    </div>
  );
}

export interface Tab {
  readonly title: ReactNode;
  readonly href: string;
  readonly isCurrent: boolean;
}

/** Each tab is a link, so that each has an address. */
export function Tabs({ label, tabs }: { label: string; tabs: readonly Tab[] }): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ title, href, isCurrent }) => (
        <Link key={href} href={href} aria-current={isCurrent ? 'page' : undefined}>
          {title}
        </Link>
      ))}
    </nav>
  );
}
