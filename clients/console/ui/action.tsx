/** Buttons that change something. One that the key's role could not use is left out. */
import { useState, type ReactNode } from 'react';
import type { AccessRole } from '../../../shared/access/roles.js';
import type { MusterClient } from '../../sdk/index.js';
import { useChange } from '../api/queries.js';
import { useMay } from '../api/session.js';
import { Button, type Look } from './button.js';
import { Dialog } from './dialog.js';
import { Form, type FormProps } from './form.js';
import { toast } from './toasts.js';

interface Guarded extends Look {
  /** Default: `operator`. */
  readonly needs?: AccessRole;
}

interface ActionProps extends Guarded {
  readonly run: (muster: MusterClient) => Promise<unknown>;
}

/** Acts at once. */
export function Action({ run, needs = 'operator', ...look }: ActionProps): ReactNode {
  const change = useChange(run);
  const act = (): void => void change.mutateAsync(undefined).catch((error: unknown) => toast(error));
  return useMay(needs) && <Button {...look} busy={change.isPending} onClick={act} />;
}

interface DialogActionProps<Result> extends Guarded, Pick<FormProps<Result>, 'submit' | 'submitLabel'> {
  readonly title: string;
  /** What will happen. */
  readonly text?: string;
  readonly fields?: ReactNode;
  readonly onDone?: (result: Result) => void;
  /** It cannot be undone. */
  readonly isFinal?: boolean;
}

/** Asks first, for details or only for a yes. */
export function DialogAction<Result>({
  title,
  text,
  fields,
  submit,
  submitLabel,
  onDone,
  isFinal,
  needs = 'operator',
  ...look
}: DialogActionProps<Result>): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const close = (): void => setIsOpen(false);
  if (!useMay(needs)) return null;
  return (
    <>
      <Button {...look} aria-haspopup="dialog" onClick={() => setIsOpen(true)} />
      {isOpen && (
        <Dialog title={title} onClose={close}>
          <Form
            submit={submit}
            submitLabel={submitLabel}
            tone={isFinal ? 'danger' : 'primary'}
            buttons={<Button onClick={close}>Go back</Button>}
            onDone={(result) => {
              close();
              onDone?.(result);
            }}
          >
            {text && <p className="muted">{text}</p>}
            {fields}
          </Form>
        </Dialog>
      )}
    </>
  );
}
