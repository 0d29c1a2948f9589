import { cloneElement, useId, type HTMLAttributes, type ReactElement, type ReactNode } from 'react';

interface FieldProps {
  readonly label: string;
  readonly hint?: ReactNode;
  readonly children: ReactElement<HTMLAttributes<HTMLElement>>;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && (
        <div id={`${id}-hint`} className="muted small">
          {hint}
        </div>
      )}
    </div>
  );
}

export function Checkbox({
  name,
  checked,
  children,
}: {
  name: string;
  checked?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" name={name} defaultChecked={checked} />
      {children}
    </label>
  );
}

export function Options({ of }: { of: readonly string[] }): ReactNode {
  return of.map((value) => <option key={value}>{value}</option>);
}

export function textIn(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === 'string' ? value : '';
}

/** Undefined if it was left blank. */
export function optionalTextIn(form: FormData, name: string): string | undefined {
  return textIn(form, name).trim() || undefined;
}

export function numberIn(form: FormData, name: string): number | undefined {
  const text = optionalTextIn(form, name);
  return text === undefined ? undefined : Number(text);
}

/** Lines of NAME=VALUE. */
export function pairsIn(form: FormData, field: string): Record<string, string> {
  const lines = textIn(form, field)
    .split('\n')
    .filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value = ''] = /^([^=]+)=(.*)/.exec(line) ?? [];
      if (!name) throw new Error(`"${line.trim()}" has no name and value. Write it as name=value.`);
      return [name.trim(), value.trim()];
    }),
  );
}
