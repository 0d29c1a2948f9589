import type { ReactNode, SubmitEvent } from 'react';
import type { MusterClient } from '../../sdk/index.js';
import { useChange } from '../api/queries.js';
import { Button, type Look } from './button.js';
import { Fault } from './notice.js';

export interface FormProps<Result> {
  /** `pressed` is the value of the button that sent it. */
  readonly submit: (muster: MusterClient, form: FormData, pressed: string) => Promise<Result>;
  readonly onDone?: ((result: Result, form: HTMLFormElement) => void) | undefined;
  readonly submitLabel: string;
  readonly tone?: Look['tone'];
  /** Stand beside the main button. */
  readonly buttons?: ReactNode;
  readonly children?: ReactNode;
}

/** A refusal is shown beside the fields, which keep what was typed. */
export function Form<Result>({
  submit,
  onDone,
  submitLabel,
  tone = 'primary',
  buttons,
  children,
}: FormProps<Result>): ReactNode {
  const change = useChange((muster, [form, pressed]: [FormData, string]) => submit(muster, form, pressed));

  function onSubmit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    // React sends a dialog's events on to the form that holds its button.
    event.stopPropagation();
    if (change.isPending) return;
    const form = event.currentTarget;
    const pressed = event.nativeEvent.submitter?.getAttribute('value') ?? '';
    // The change may take this form off the page, and `mutate` would then not call back.
    change.mutateAsync([new FormData(form), pressed]).then(
      (result) => onDone?.(result, form),
      () => undefined,
    );
  }

  return (
    <form className="stack" onSubmit={onSubmit}>
      {children}
      <Fault error={change.error} />
      <div className="row wrap">
        <Button type="submit" tone={tone} busy={change.isPending}>
          {submitLabel}
        </Button>
        {buttons}
      </div>
    </form>
  );
}
