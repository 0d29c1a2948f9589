import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createConsoleServer } from '../../shared/api/console.js';

function aBuild(files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), 'muster-console-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folder = join(root, 'console');
  mkdirSync(join(folder, 'assets'), { recursive: true });
  const add = (path: string, text: string) => writeFileSync(join(folder, path), text);
  for (const [path, text] of Object.entries(files)) add(path, text);
  const serve = createConsoleServer(() => folder);
  const get = async (path: string) => (await serve(new Request(`http://127.0.0.1/console/${path}`))).text();
  return { root, add, get };
}

it('serves only its own files, and its page for every other path', async () => {
  const { root, get } = aBuild({
    'index.html': 'page',
    'icon.svg': 'icon',
    'notes.json': 'no',
    '../secret.txt': 'no',
  });

  expect(await get('icon.svg')).toBe('icon');
  for (const path of [
    'notes.json',
    'gone.svg',
    '..%2fsecret.txt',
    `${root}/secret.txt`,
    `${'a'.repeat(300)}.js`,
  ])
    expect(await get(path)).toBe('page');
});

it('serves a build that was made while it ran', async () => {
  const { add, get } = aBuild({});
  await expect(get('')).rejects.toThrow('has not been built');
  await expect(get('assets/new.js')).rejects.toThrow('has been upgraded');

  add('index.html', 'page');
  add('assets/new.js', 'script');

  expect([await get(''), await get('assets/new.js')]).toEqual(['page', 'script']);
});
