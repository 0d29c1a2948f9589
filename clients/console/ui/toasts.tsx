import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { createStore, useStore } from '../api/store.js';
import { Button } from './button.js';

const SHOWN_MS = 4_000;
const latest = createStore<{ text: string; isError: boolean } | null>(null);

/** Says how an action ended. An error stays until it is closed. */
export function toast(news: unknown): void {
  const shown = { text: news instanceof Error ? news.message : String(news), isError: news instanceof Error };
  latest.set(shown);
  if (!shown.isError) setTimeout(() => latest.get() === shown && latest.set(null), SHOWN_MS);
}

export function Toasts(): ReactNode {
  const shown = useStore(latest);
  return (
    <div role="status">
      {shown && (
        <div className="toast" data-tone={shown.isError ? 'bad' : 'good'}>
          <span className="grow">{shown.text}</span>
          <Button icon={X} label="Close" tone="quiet" onClick={() => latest.set(null)} />
        </div>
      )}
    </div>
  );
}
