import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { expect, it } from 'vitest';
import { PROGRAM } from './user.js';

// Most chunks load only when a tool is first called, which no other test of the built command does for all of them.
it('every chunk of the built command loads', () => {
  const cwd = dirname(PROGRAM);
  const chunks = readdirSync(cwd).filter((name) => name.endsWith('.js') && name !== basename(PROGRAM));
  const script = `for (const name of process.argv.slice(1))
    await import('./' + name).catch((error) => console.log(name, error.message));`;

  const failures = execFileSync(process.execPath, ['--input-type=module', '-e', script, ...chunks], { cwd });

  expect(chunks.length).toBeGreaterThan(10);
  expect(failures.toString()).toBe('');
});
