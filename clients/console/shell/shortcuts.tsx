import { Keyboard } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { SECTIONS } from './sections.js';

const ALL_SECTIONS = Object.values(SECTIONS).flat();

const KEYS: readonly (readonly [keys: string, meaning: string])[] = [
  ['n', 'Start a task'],
  ['/', 'Search this page'],
  ...ALL_SECTIONS.map(({ key, title }) => [`g ${key}`, title] as const),
  ['Ctrl Enter', 'Send a form'],
  ['Esc', 'Close a dialog or a subtask'],
  ['?', 'Show this list'],
];

/** Whether a key is meant for a field or a dialog, and so is no shortcut. */
export function isTyping(event: KeyboardEvent): boolean {
  return event
    .composedPath()
    .some(
      (node) => node instanceof Element && node.matches('input, textarea, select, dialog, [contenteditable]'),
    );
}

export function Shortcuts(): ReactNode {
  const [, navigate] = useLocation();
  const [isOpen, setIsOpen] = useState(false);

  useEffect(() => {
    let previous = '';
    function onKey(event: KeyboardEvent): void {
      const { key, ctrlKey, metaKey, altKey, target } = event;
      if (key === 'Enter' && (ctrlKey || metaKey) && target instanceof HTMLTextAreaElement)
        target.form?.requestSubmit();
      if (ctrlKey || metaKey || altKey || isTyping(event)) return;

      const section = previous === 'g' ? ALL_SECTIONS.find((one) => one.key === key) : undefined;
      previous = key;
      if (section) navigate(section.path);
      else if (key === 'n') navigate('/tasks/new');
      else if (key === '?') setIsOpen(true);
      else if (key === '/') document.querySelector<HTMLElement>('input[type=search]')?.focus();
      else return;
      event.preventDefault();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [navigate]);

  const keycaps = (keys: string): ReactNode => keys.split(' ').map((key) => <kbd key={key}>{key}</kbd>);
  return (
    <>
      <Button icon={Keyboard} label="Keyboard shortcuts" tone="quiet" onClick={() => setIsOpen(true)} />
      {isOpen && (
        <Dialog title="Keyboard shortcuts" onClose={() => setIsOpen(false)}>
          <Facts of={Object.fromEntries(KEYS.map(([keys, meaning]) => [meaning, keycaps(keys)]))} />
        </Dialog>
      )}
    </>
  );
}
