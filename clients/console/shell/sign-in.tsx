import { useState, type ReactNode, type SubmitEvent } from 'react';
import { signInWithKey } from '../api/session.js';
import { Button } from '../ui/button.js';
import { Field, textIn } from '../ui/field.js';
import { Fault, Notice } from '../ui/notice.js';
import { Command } from '../ui/code.js';
import { Logo } from './logo.js';

export function SignIn({ notice }: { notice: string | null }): ReactNode {
  const [error, setError] = useState<Error | null>(null);
  const [isBusy, setIsBusy] = useState(false);

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    setIsBusy(true);
    signInWithKey(textIn(new FormData(event.currentTarget), 'key'))
      .catch(setError)
      .finally(() => setIsBusy(false));
  }

  return (
    <main className="sign-in">
      <title>Sign in · Muster</title>
      <form className="card stack" onSubmit={submit}>
        <Logo size={40} />
        <h1>Sign in to Muster</h1>
        {notice && <Notice tone="warning">{notice}</Notice>}
        <p className="muted">This opens the console with a link that works once:</p>
        <Command text="muster console" />
        <Field label="Or give an API key" hint="It is exchanged for a session, and is not kept.">
          <input name="key" type="password" autoComplete="off" required />
        </Field>
        <Fault error={error} />
        <Button type="submit" tone="primary" busy={isBusy}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
