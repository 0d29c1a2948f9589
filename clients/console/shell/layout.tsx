import { LogOut, Menu, SunMoon, WifiOff, X } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { suffices } from '../../../shared/access/roles.js';
import { isConnected } from '../api/connection.js';
import { sessionSecret, useSession } from '../api/session.js';
import { useStore } from '../api/store.js';
import { useOpenEscalations } from '../pages/inbox/open-escalations.js';
import { Action } from '../ui/action.js';
import { Button } from '../ui/button.js';
import { Toasts } from '../ui/toasts.js';
import { Logo } from './logo.js';
import { SECTIONS, type Section } from './sections.js';
import { Shortcuts } from './shortcuts.js';
import { switchTheme } from './theme.js';

function InboxCount(): ReactNode {
  const { data = [], hasNextPage } = useOpenEscalations();
  return (
    data.length > 0 && (
      <span className="count">
        {data.length}
        {hasNextPage && '+'}
        <span className="visually-hidden"> open</span>
      </span>
    )
  );
}

function SectionLink({ path, title, icon: Icon }: Omit<Section, 'key'>): ReactNode {
  const [location] = useLocation();
  return (
    <Link href={path} aria-current={location.startsWith(path) ? 'page' : undefined}>
      <Icon />
      {title}
      {path === '/inbox' && <InboxCount />}
    </Link>
  );
}

function Account(): ReactNode {
  const { project } = useSession();
  return (
    <div className="account">
      <div className="grow">
        <div className="clip strong">{project.name}</div>
        <div className="clip muted small">{project.key.role}</div>
      </div>
      <Shortcuts />
      <Button icon={SunMoon} label="Switch the theme" tone="quiet" onClick={switchTheme} />
      <Action
        icon={LogOut}
        label="Sign out"
        tone="quiet"
        needs="viewer"
        // The browser forgets the session even if the server cannot be told.
        run={(muster) => muster.endSession().finally(() => sessionSecret.set(null))}
      />
    </div>
  );
}

export function Layout({ children }: { children: ReactNode }): ReactNode {
  const { role } = useSession().project.key;
  const isOnline = useStore(isConnected);
  const [isMenuOpen, setIsMenuOpen] = useState(false);
  const [location] = useLocation();
  const main = useRef<HTMLElement>(null);

  // A link that led away is gone, and would leave the keyboard nowhere.
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [location]);

  return (
    <div className="layout">
      <header className="sidebar" data-open={isMenuOpen}>
        <button className="skip-link" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <div className="brand">
          <Logo size={24} />
          <span className="grow">Muster</span>
          <Button
            icon={isMenuOpen ? X : Menu}
            label="Menu"
            tone="quiet"
            aria-expanded={isMenuOpen}
            onClick={() => setIsMenuOpen(!isMenuOpen)}
          />
        </div>
        <nav aria-label="Sections" onClick={() => setIsMenuOpen(false)}>
          {Object.entries(SECTIONS).map(([group, sections]) => (
            <div key={group} role="group" aria-label={group}>
              <div className="group-title">{group}</div>
              {sections
                .filter((section) => suffices(role, section.role ?? 'viewer'))
                .map(({ key, ...section }) => (
                  <SectionLink key={key} {...section} />
                ))}
            </div>
          ))}
        </nav>
        <Account />
      </header>
      <main ref={main} tabIndex={-1}>
        {!isOnline && (
          <div className="offline" role="alert">
            <WifiOff />
            The connection is lost, so this page may be behind. It will catch up by itself.
          </div>
        )}
        {children}
      </main>
      <Toasts />
    </div>
  );
}
