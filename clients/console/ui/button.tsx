import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'wouter';

export interface Look {
  readonly icon?: LucideIcon | undefined;
  /** Names a button that shows only its icon. */
  readonly label?: string | undefined;
  readonly tone?: 'primary' | 'danger' | 'quiet' | undefined;
  readonly children?: ReactNode;
}

export function Button({
  icon: Icon,
  label,
  tone,
  busy = false,
  onClick,
  children,
  ...rest
}: Look & ComponentProps<'button'> & { readonly busy?: boolean }): ReactNode {
  return (
    <button
      type="button"
      className="button"
      data-tone={tone}
      aria-label={label}
      title={label}
      // A disabled button would drop the keyboard's focus.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function ButtonLink({ icon: Icon, label, tone, href, children }: Look & { href: string }): ReactNode {
  return (
    <Link href={href} className="button" data-tone={tone} aria-label={label} title={label}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
