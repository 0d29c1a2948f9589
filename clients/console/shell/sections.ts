/** The console's sections. The menu and the keyboard's shortcuts both come from here. */
import {
  Activity,
  Bot,
  Braces,
  CalendarClock,
  ChartColumn,
  GraduationCap,
  Inbox,
  KeyRound,
  ListChecks,
  Plug,
  Workflow,
  type LucideIcon,
} from 'lucide-react';
import type { AccessRole } from '../../../shared/access/roles.js';

export interface Section {
  readonly path: string;
  readonly title: string;
  readonly icon: LucideIcon;
  /** Pressed after `g`. */
  readonly key: string;
  /** Default: `viewer`. */
  readonly role?: AccessRole;
}

export const SECTIONS: Readonly<Record<string, readonly Section[]>> = {
  Work: [
    { path: '/tasks', title: 'Tasks', icon: ListChecks, key: 't' },
    { path: '/inbox', title: 'Inbox', icon: Inbox, key: 'i' },
    { path: '/workflows', title: 'Workflows', icon: Workflow, key: 'w' },
    { path: '/schedules', title: 'Schedules', icon: CalendarClock, key: 's' },
  ],
  Team: [
    { path: '/agents', title: 'Agents', icon: Bot, key: 'a' },
    { path: '/learning', title: 'Learning', icon: GraduationCap, key: 'l' },
    { path: '/context', title: 'Context and locks', icon: Braces, key: 'c' },
  ],
  Operate: [
    { path: '/overview', title: 'Overview', icon: ChartColumn, key: 'o' },
    { path: '/activity', title: 'Activity', icon: Activity, key: 'f' },
    { path: '/integrations', title: 'Integrations', icon: Plug, key: 'n' },
    { path: '/access', title: 'Keys and audit', icon: KeyRound, key: 'k', role: 'admin' },
  ],
};
