import { unzipSync, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../shared/hash.js';
import type { Manifest } from '../../shared/packages/manifest.js';
import { verifyPackage } from '../../shared/packages/verify.js';
import { writePackage } from '../../shared/packages/zip.js';
import { hashOfFiles } from '../../shared/workspace/workspace.js';

const file = (path: string, text: string, executable = false) => ({
  path,
  bytes: Buffer.from(text),
  executable,
});
const FILES = [file('__proto__', 'odd'), file('run.sh', 'echo', true), file('src/ü.mjs', 'code')];

function manifestFor(files: typeof FILES): Manifest {
  const files_sha256 = hashOfFiles(
    new Map(files.map(({ path, bytes, executable }) => [path, { hash: sha256(bytes), executable }])),
  );
  const check = {
    name: 't',
    command: ['node'],
    passed: true,
    reason: null,
    exit_code: 0,
    output: '',
    runner: null,
    tests: null,
    isolation: 'test',
  };
  return {
    version: 1,
    goal: 'A goal',
    assurance: 'user_checks',
    files_sha256,
    files: files.map(({ path, bytes, executable }) => ({
      path,
      sha256: sha256(bytes),
      bytes: bytes.length,
      executable,
    })),
    checks: [{ ...check, files_sha256 }],
    review: { files_sha256, reviewer: 'reviewer', model: 'm', verdict: 'approve', findings: [] },
    tests: { turned_green: [], waived: [], edited: [] },
    scans: [],
    source: null,
    override: null,
    approved_by_person: false,
    authors: ['code'],
    models: ['m'],
    usage: { input_tokens: 1, output_tokens: 1, cost_usd: 0, unpriced_calls: 0 },
  };
}

const GOOD = manifestFor(FILES);
const CHANGED = FILES.with(2, file('src/ü.mjs', 'evil'));
const { files, files_sha256, checks } = manifestFor(CHANGED);

async function zipPackage(manifest: Manifest, files: typeof FILES) {
  return writePackage(manifest, async (add) => {
    for (const content of files) await add(content);
  });
}

const WHOLE = await zipPackage(GOOD, FILES);
const PATCH = file('.muster/changes.patch', 'a patch');
const source = { commit: null, patch_sha256: sha256(PATCH.bytes), changes: [], checkpoints: [] };

describe('verifying a package', () => {
  it('accepts one as it was made', async () => {
    expect(await verifyPackage(await zipPackage(GOOD, FILES))).toEqual({ ok: true, manifest: GOOD });
  });

  it('finds the same bytes in whatever order the files came', async () => {
    expect(await zipPackage(GOOD, FILES.toReversed())).toEqual(WHOLE);
  });

  it('accepts one that was zipped again, with entries for its folders', async () => {
    const plain = FILES.slice(2);
    const entries = unzipSync(await zipPackage(manifestFor(plain), plain));

    expect(await verifyPackage(zipSync({ 'src/': new Uint8Array(), ...entries }))).toMatchObject({
      ok: true,
    });
  });

  it.each<[string, Partial<Manifest>, typeof FILES, RegExp]>([
    ['a changed file', {}, CHANGED, /does not match its hash/],
    ['a missing file', {}, FILES.slice(1), /is missing/],
    ['an added file', {}, [...FILES, file('extra', '')], /is not in the manifest/],
    ['a file that is there twice', {}, [CHANGED[2]!, ...FILES], /is repeated/],
    ['a second manifest', {}, [...FILES, file('.muster/manifest.json', '{}')], /inside .muster/],
    ['a path that climbs out', {}, [...FILES, file('../x', '')], /relative path/],
    ['a new run bit', {}, FILES.with(0, file('__proto__', 'odd', true)), /another mode/],
    ['a changed file with its hash rewritten', { files, files_sha256 }, CHANGED, /checks ran on other files/],
    ['a review of other files', { files, files_sha256, checks }, CHANGED, /not been reviewed/],
    ['a failed check', { checks: [{ ...GOOD.checks[0]!, passed: false }] }, FILES, /did not pass/],
    ['a claim of checks with none', { checks: [] }, FILES, /did not pass/],
    [
      'a request for changes',
      { review: { ...GOOD.review, verdict: 'request_changes' } },
      FILES,
      /asked for changes/,
    ],
    ['a review by the author', { authors: ['reviewer'] }, FILES, /one of the authors/],
    [
      'an override that the assurance hides',
      { override: { files_sha256: GOOD.files_sha256, reason: 'x', findings: [] } },
      FILES,
      /overridden/,
    ],
    [
      'an override of other files',
      { assurance: 'overridden', override: { files_sha256, reason: 'x', findings: [] } },
      FILES,
      /for other files/,
    ],
    ['a patch that the manifest does not list', {}, [...FILES, PATCH], /changes.patch does not match/],
    ['an altered patch', { source }, [...FILES, file(PATCH.path, 'another')], /changes.patch does not match/],
    [
      'a change to other bytes',
      { source: { ...source, changes: [{ path: 'run.sh', before: null, after: 'x' }] } },
      [...FILES, PATCH],
      /does not lead/,
    ],
    ['a later format', { version: 2 as 1 }, FILES, /upgrade Muster/],
  ])('refuses %s', async (_, change, contents, problem) => {
    expect(await verifyPackage(await zipPackage({ ...GOOD, ...change }, contents))).toEqual({
      ok: false,
      problems: [expect.stringMatching(problem)],
    });
  });

  it.each([
    ['an empty file', new Uint8Array()],
    ['half a package', WHOLE.subarray(0, 400)],
    ['a ZIP with no manifest', zipSync({ a: new Uint8Array() })],
  ])('refuses %s', async (_, bytes) => {
    expect(await verifyPackage(bytes)).toEqual({
      ok: false,
      problems: [expect.stringMatching(/^This is not a readable package/)],
    });
  });
});
