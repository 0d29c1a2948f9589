import { Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from './button.js';
import { number, revealed } from './format.js';
import { toast } from './toasts.js';

/** A browser takes seconds to lay out a megabyte of text. */
const FIRST_CHARACTERS = 50_000;

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }): ReactNode {
  const copy = (): void => void navigator.clipboard.writeText(text).then(() => toast('Copied.'), toast);
  return <Button icon={Copy} label={label} tone="quiet" onClick={copy} />;
}

/** Text exactly as it was written. */
export function Code({ text }: { text: string }): ReactNode {
  const [isWhole, setIsWhole] = useState(false);
  const shown = isWhole ? text : text.slice(0, FIRST_CHARACTERS);
  return (
    <>
      <pre className="code" tabIndex={0}>
        {revealed(shown)}
      </pre>
      {shown.length < text.length && (
        <Button onClick={() => setIsWhole(true)}>Show all {number(text.length)} characters</Button>
      )}
    </>
  );
}

/** One line to be copied. */
export function Command({ text }: { text: string }): ReactNode {
  return (
    <div className="command">
      <code className="grow">{text}</code>
      <CopyButton text={text} />
    </div>
  );
}

interface FoldProps {
  readonly title: ReactNode;
  readonly open?: boolean;
  /** For fields. Any other content is not rendered while it is shut. */
  readonly keepsContent?: boolean;
  readonly children: ReactNode;
}

export function Fold({ title, open = false, keepsContent = false, children }: FoldProps): ReactNode {
  const [isOpen, setIsOpen] = useState(open);
  return (
    <details className="fold" open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>{title}</summary>
      {(isOpen || keepsContent) && <div className="stack">{children}</div>}
    </details>
  );
}
