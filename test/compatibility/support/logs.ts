import { afterEach } from 'vitest';
import { captureOutput } from '../../aws/support/output.js';

/** Keeps the handlers' logs off the screen, but for the errors of a test that fails. */
export function showOnlyErrors(): void {
  const lines = captureOutput();
  afterEach(({ task }) => {
    const errors = lines.splice(0).filter(({ level }) => level === 'ERROR');
    if (task.result?.state === 'fail') console.error('The handlers logged:', errors);
  });
}
