import { chmodSync, existsSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { pack } from 'tar-stream';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { readProject, type ProjectFlags } from '../../clients/cli/project/project.js';
import { aFolder, scratchFolder, type Tree } from './repository.js';

let said = '';
beforeEach(() => {
  said = '';
  const spy = vi.spyOn(process.stderr, 'write').mockImplementation((text) => ((said += String(text)), true));
  return () => spy.mockRestore();
});

/** Each path that would be sent, with a `*` if it is executable, and its bytes. */
async function sent(path: string, flags?: ProjectFlags) {
  const { files } = await readProject(path, flags);
  const entries = files.map(async (file) => [
    file.path + (file.executable ? '*' : ''),
    Buffer.from(await file.read()).toString('latin1'),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}
const names = async (path: string, flags?: ProjectFlags) => Object.keys(await sent(path, flags)).sort();
const empty = (paths: string) => Object.fromEntries(paths.split(/\s+/).map((path) => [path, '']));

const anArchive = (bytes: Uint8Array) => join(aFolder({ 'in.bin': bytes }).root, 'in.bin');
const aZip = (files: Tree) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)])));
function aTar(
  ...entries: { name: string; content?: string | Uint8Array; type?: any; linkname?: string; mode?: number }[]
) {
  const tar = pack();
  for (const { content = '', ...header } of entries) tar.entry(header, Buffer.from(content));
  tar.finalize();
  return buffer(tar as any);
}

const KEY = ['-----BEGIN', 'PRIVATE', 'KEY-----\nAAAA\n'].join(' ');
const ODD = '\xff\xfe\0a\r\nb\xe9\r';

describe('a project', () => {
  it('has what git would add, whether it is a repository, a plain folder or an archive', async () => {
    const files = {
      '.gitignore': '\uFEFF*.log\r\n!keep.log\r\nbuild/\r\n/top\r\n\\#hash\r\ndocs/**/*.tmp\r\n# a.js\r\n',
      'a/.gitignore': '!build/\n/only\nsecret*  \n!*.log\nb/c\n',
      '[id]/.gitignore': 'gen\n',
      ...empty(`a.js x.log X.LOG keep.log top b/top #hash build/x b/build a/build/x a/only a/b/only a/b/secret.js
        a/y.log a/b/c a/d/b/c docs/x/y.tmp y.tmp [id]/gen [id]/page.js i/gen secret.js`),
    };
    const folder = aFolder(files);
    const plain = await names(folder.root);
    folder.git('init');
    const expected = folder.git('ls-files', '--others', '--exclude-standard').split('\n').sort();

    expect(expected).toContain('a/build/x');
    expect([plain, await names(folder.root), await names(anArchive(aZip(files)))]).toEqual(
      Array(3).fill(expected),
    );
  });

  it('keeps tracked files that are ignored, bytes and run bits, from the disk or a revision', async () => {
    const folder = aFolder({
      'app/odd': Buffer.from(ODD, 'latin1'),
      'app/run': 'old',
      'app/gone': '',
      other: '',
    });
    chmodSync(join(folder.root, 'app/run'), 0o755);
    folder
      .commit()
      .write({ '.gitignore': 'odd\n', 'app/run': 'new', 'app/fresh': '', 'app/node_modules/x/y.js': '' });
    rmSync(join(folder.root, 'app/gone'));
    const app = join(folder.root, 'app');

    expect(await sent(app)).toEqual({ odd: ODD, 'run*': 'new', fresh: '' });
    expect(await sent(app, { rev: 'main' })).toEqual({ odd: ODD, 'run*': 'old', gone: '' });
    expect((await readProject(app)).commit).toBe(folder.git('rev-parse', 'HEAD'));
    expect(said).toContain('installed or cached by a tool: node_modules/');
    await expect(readProject(app, { rev: '--output=x' })).rejects.toThrow('is not a commit');
  });

  it('is a plain folder where the repository above ignores it', async () => {
    const folder = aFolder({ '.gitignore': 'scratch/', 'scratch/app/a.js': '' }).commit();

    expect(await readProject(join(folder.root, 'scratch/app'))).toMatchObject({
      files: [{ path: 'a.js' }],
      commit: undefined,
    });
  });

  it('leaves out secrets, and names them and the fixtures that it sends', async () => {
    const folder = aFolder({
      ...empty('.env .env.example app/.env.local id_ed25519 test/fixtures/.env src/process.env.js'),
      '.npmrc': '//registry.example/:_authToken=abc\n',
      'app/.npmrc': '//registry.example/:_authToken=${NPM_TOKEN}\n',
      'deploy.pem': KEY,
      'public.pem': '-----BEGIN CERTIFICATE-----\n',
    }).commit();
    folder.write({ 'test/own.key': KEY });

    expect(await names(folder.root)).toEqual([
      '.env.example',
      'app/.npmrc',
      'public.pem',
      'src/process.env.js',
      'test/fixtures/.env',
    ]);
    expect(said).toMatch(
      /as secret.*: \.env, \.npmrc, app\/\.env\.local, deploy\.pem, id_ed25519, test\/own\.key\n/,
    );
    expect(said).toContain('tracked test fixture: test/fixtures/.env');
    expect(await names(folder.root, { allowSecret: ['**/*.key'] })).toContain('test/own.key');
  });

  it('copies a link only if it leads to a file that is sent', async () => {
    const outside = aFolder({ file: 'private' }).root;
    const folder = aFolder({ 'lib/a': 'A', '.env': 'private', 'moved/file': '' });
    const links = {
      copy: 'lib/a',
      twice: 'copy',
      dir: 'lib',
      env: '.env',
      out: join(outside, 'file'),
      loop: 'loop',
    };
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(folder.root, path));
    folder.commit();
    rmSync(join(folder.root, 'moved'), { recursive: true });
    symlinkSync(outside, join(folder.root, 'moved'));

    expect(await sent(folder.root)).toEqual({ 'lib/a': 'A', copy: 'A', twice: 'A' });
    expect(said).toContain('nothing that is sent: dir, env, loop, moved, out\n');
    expect(await sent(folder.root, { rev: 'HEAD' })).toEqual({
      'lib/a': 'A',
      copy: 'A',
      twice: 'A',
      'moved/file': '',
    });
  });

  it('takes in a submodule that is checked out, and names one that is not', async () => {
    const folder = aFolder({ a: '' });
    aFolder({ b: '', '.gitignore': 'c', c: '' }, join(folder.root, 'sub')).commit();
    folder.commit();

    expect(await names(folder.root)).toEqual(['a', 'sub/.gitignore', 'sub/b']);
    rmSync(join(folder.root, 'sub'), { recursive: true });
    expect(await names(folder.root)).toEqual(['a']);
    expect(said).toContain('a submodule that is not checked out: sub/');
  });

  it('is read without running a program that its repository names', async () => {
    const marker = join(scratchFolder(), 'ran');
    const folder = aFolder({ a: 'A', '.gitattributes': '* filter=own' }).commit();
    folder.write({ a: 'B', '.git/hooks/post-index-change': `#!/bin/sh\ntouch ${marker}` });
    chmodSync(join(folder.root, '.git/hooks/post-index-change'), 0o755);
    for (const name of ['core.fsmonitor', 'filter.own.clean', 'filter.own.smudge'])
      folder.git('config', name, `touch ${marker}; true`);

    expect([(await sent(folder.root)).a, (await sent(folder.root, { rev: 'HEAD' })).a]).toEqual(['B', 'A']);
    expect(existsSync(marker)).toBe(false);
    folder.git('status');
    expect(existsSync(marker)).toBe(true);
  });

  it('names what no package can hold, and what makes it too large', async () => {
    const big = 'data/1 data/2 data/3 data/4 data/5';
    const folder = aFolder(empty(`a A aux.js huge ${big}`));
    truncateSync(join(folder.root, 'huge'), 65 * 2 ** 20);

    expect(await names(folder.root)).toEqual(['A', ...big.split(' ')]);
    expect(said).toMatch(/"a" differs only by case.*"aux.js" would not unpack[^]*larger than 64 MiB: huge/);
    for (const path of big.split(' ')) truncateSync(join(folder.root, path), 64 * 2 ** 20);
    await expect(readProject(folder.root)).rejects.toThrow(
      'limit is 300 MiB. Its largest parts are data/ (320 MiB)',
    );
  });
});

describe('an archive', () => {
  it('loses its one top folder, and keeps bytes, run bits and links', async () => {
    const odd = Buffer.from(ODD, 'latin1');
    const tar = await aTar(
      { name: './app-1.0/', type: 'directory' },
      { name: './app-1.0/bin/é', content: odd, mode: 0o755 },
      { name: './app-1.0/soft', type: 'symlink', linkname: 'bin/é' },
      { name: './app-1.0/hard', type: 'link', linkname: './app-1.0/bin/é' },
      { name: './app-1.0/.git/config' },
      { name: './._app-1.0' },
    );
    const mode = (bits: number) => ({ os: 3, attrs: bits * 2 ** 16 });
    const zip = zipSync({
      'app\\bin\\é': [odd, mode(0o100755)],
      'app/soft': [Buffer.from('bin/é'), mode(0o120777)],
      'app/hard': [odd, mode(0o100755)],
      '__MACOSX/app/._soft': odd,
    });

    for (const bytes of [tar, gzipSync(tar), zip]) {
      expect(await sent(anArchive(bytes))).toEqual({ 'bin/é*': ODD, 'soft*': ODD, 'hard*': ODD });
    }
  });

  /** A ZIP whose entries claim this size, and hold one kilobyte. */
  function claiming(bytes: number, paths: string) {
    const zip = Buffer.from(
      aZip(Object.fromEntries(paths.split(' ').map((path) => [path, Buffer.alloc(1024)]))),
    );
    for (let at = 0; (at = zip.indexOf('PK\x01\x02', at + 1)) > 0;) zip.writeUInt32LE(bytes, at + 24);
    return zip;
  }

  it.each([
    ['"a/../../x" climbs out', () => aZip({ 'a/../../x': '' })],
    ['"../x" climbs out', () => aZip({ '..\\x': '' })],
    ['"/x" climbs out', () => aTar({ name: '/x' })],
    ['"a/l" links out, to ../../x', () => aTar({ name: 'a/l', type: 'symlink', linkname: '../../x' })],
    ['"top/l" links out, to ../x', () => aTar({ name: 'top/l', type: 'symlink', linkname: '../x' })],
    ['"l" links out, to /x', () => aTar({ name: 'l', type: 'link', linkname: '/x' })],
    ['"l" links out, to /x', () => zipSync({ l: [Buffer.from('/x'), { os: 3, attrs: 0o120777 * 2 ** 16 }] })],
    ['"a" is larger than 64 MiB', () => claiming(2 ** 30, 'a')],
    ['"e" takes it past the limit of 300 MiB', () => claiming(2 ** 26, 'a b c d e f')],
    ['"a" is damaged', () => claiming(10, 'a')],
    ['unexpected end', async () => gzipSync(await aTar({ name: 'a', content: 'text' })).subarray(0, 40)],
    [
      '"a" is damaged (its checksum is wrong)',
      () => Buffer.from(zipSync({ a: Buffer.from('text') }, { level: 0 })).fill('X', 31, 32),
    ],
    [
      'it was cut short',
      async () => (await aTar({ name: 'a', content: 'text' }, { name: 'b' })).subarray(0, 1024),
    ],
    ['it holds no files', () => aZip({})],
    ['not a folder, or a .zip', () => Buffer.from('text')],
  ])('is refused: %s', async (message, make) => {
    const reading = readProject(anArchive(await make()));

    await expect(reading).rejects.toMatchObject({
      code: 'invalid_input',
      message: expect.stringContaining(message),
    });
  });
});
