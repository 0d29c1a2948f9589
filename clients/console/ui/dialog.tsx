import { X } from 'lucide-react';
import { useId, useLayoutEffect, useRef, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { Button } from './button.js';

interface Props {
  readonly title: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside it, and gives it back. */
export function Dialog({ title, onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>('input:not([type=hidden]), textarea, select')?.focus();
    return () => element?.close();
  }, []);

  return createPortal(
    <dialog ref={dialog} className="dialog" aria-labelledby={titleId} onCancel={onClose}>
      <div className="row">
        <h2 id={titleId} className="grow">
          {title}
        </h2>
        <Button icon={X} label="Close" tone="quiet" onClick={onClose} />
      </div>
      {children}
    </dialog>,
    document.body,
  );
}
