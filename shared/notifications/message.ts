/** Notices that are due together become one message. */
import type { Outcome } from '../delivery/delivery.js';
import type { Notice } from './notice.js';

export interface Link {
  readonly title: string;
  readonly lines: readonly string[];
  readonly url: string;
}

export interface Message {
  /** Muster's own words and the project's name. */
  readonly subject: string;
  readonly items: readonly Link[];
  readonly isTest: boolean;
}

/** Sends one message, and does not throw. */
export type Send = (message: Message, signal: AbortSignal) => Promise<Outcome>;

const MAX_ITEMS = 10;

function summaryOf(rest: readonly Notice[]): Notice {
  const counts = new Map<string, number>();
  for (const { title } of rest) counts.set(title, (counts.get(title) ?? 0) + 1);
  const lines = [...counts].map(([title, count]) => `${title}: ${count}`);
  return { title: `And ${rest.length} more`, lines, path: '/console/', is_urgent: false };
}

export function compose(
  notices: readonly Notice[],
  project: string,
  publicUrl: string,
): Omit<Message, 'isTest'> {
  const ordered = notices.toSorted((a, b) => Number(b.is_urgent) - Number(a.is_urgent));
  const rest = ordered.splice(MAX_ITEMS);
  const shown = rest.length > 0 ? [...ordered, summaryOf(rest)] : ordered;
  const headline = notices.length === 1 ? notices[0]?.title : undefined;
  return {
    subject: `Muster (${project}): ${headline ?? `${notices.length} notifications`}`,
    items: shown.map(({ title, lines, path }) => ({ title, lines, url: publicUrl + path })),
  };
}
