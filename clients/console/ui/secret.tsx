import type { ReactNode } from 'react';
import { Command } from './code.js';
import { Dialog } from './dialog.js';

/** Shows a new secret, which the server will not give again. */
export function SecretDialog({
  title,
  secret,
  onClose,
}: {
  title: string;
  secret: string;
  onClose: () => void;
}): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <p className="muted">Copy it now. It is shown only this once.</p>
      <Command text={secret} />
    </Dialog>
  );
}
