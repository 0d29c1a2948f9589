import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { itRunsTheCommand } from './command.js';
import { itServesAsALibrary } from './library.js';
import { CHECKOUT, folderOf, npm, publishToGit, scratch } from './outside.js';

const MB = 1_000_000;

let gitUrl: string;
let tarball: { filename: string; size: number; unpackedSize: number; files: { path: string }[] };

beforeAll(async () => {
  gitUrl = await publishToGit();
  const { stdout } = await npm(
    CHECKOUT,
    'pack',
    '--json',
    '--foreground-scripts=false',
    '--pack-destination',
    scratch,
  );
  [tarball] = Object.values<typeof tarball>(JSON.parse(stdout)) as [typeof tarball];
});

const SOURCES = { 'a tarball': () => join(scratch, tarball.filename), 'a git URL': () => gitUrl };

describe('the tarball', () => {
  it('holds the build, the examples and a few pages, and nothing else', () => {
    const tops = new Set(tarball.files.map(({ path }) => path.split('/')[0]));

    expect([...tops].sort().join(' ')).toBe(
      '.env.example CHANGELOG.md LICENSE README.md dist docs examples package.json',
    );
  });

  it('is small', () => {
    const { size, unpackedSize, files } = tarball;
    console.log(
      `${(size / MB).toFixed(1)} MB, unpacking to ${(unpackedSize / MB).toFixed(1)} MB in ${files.length} files`,
    );

    expect(size).toBeLessThan(14 * MB);
    expect(unpackedSize).toBeLessThan(55 * MB);
  });

  it('does not say where it was built', () => {
    // The checkout's path alone may be as common as /src or /workspace, which bundled packages name too.
    const places = readdirSync(CHECKOUT).map((entry) => join(CHECKOUT, entry, '/'));
    const telling = tarball.files.filter(({ path }) => {
      const bytes = readFileSync(path);
      return places.some((place) => bytes.includes(place));
    });

    expect(telling).toEqual([]);
  });
});

describe.each(Object.entries(SOURCES))('installed from %s', (source, specOf) => {
  const name = source.replaceAll(' ', '-');

  describe('into a project', () => {
    const project = folderOf(name, { 'package.json': '{"private": true, "type": "module"}' });
    // With this flag, a package that does not support this Node fails the install, where it would only warn.
    beforeAll(() => npm(project, 'install', '--engine-strict', specOf()).then(() => undefined));

    it('brings only the packages that cannot be bundled', () => {
      const installed = readdirSync(join(project, 'node_modules')).filter((entry) => !entry.startsWith('.'));

      expect(installed.join(' ')).toBe(
        '@astral-sh @photostructure muster-agents node-addon-api node-gyp-build zod',
      );
    });
    itRunsTheCommand(name, join(project, 'node_modules/.bin/muster'));
    itServesAsALibrary(project);
  });

  describe('globally', () => {
    const prefix = folderOf(`${name}-global`);
    // npm cannot build a git URL while it installs globally, so docs/install.md says to pack it first.
    beforeAll(async () => {
      await npm(prefix, 'pack', specOf());
      await npm(prefix, 'install', '--global', '--prefix', prefix, `./${tarball.filename}`);
    });

    itRunsTheCommand(`${name}-global`, join(prefix, 'bin/muster'));
  });
});
