import { afterAll, describe, expect, it } from 'vitest';
import { plantCanaries } from '../sandbox/canaries.js';
import { aSandbox, HAS_PYTEST } from './harness.js';
import { startRegistry, TOKEN } from './registry.js';

const registry = await startRegistry();
afterAll(registry.close);
const canaries = await plantCanaries();
registry.publishWheel('double', { 'double.py': 'def double(n): return n * 2' }, ['calc']);
registry.publishWheel('calc', { 'calc/__init__.py': 'WHERE = "released"' });
registry.publishSdist('unbuilt');

const sandbox = aSandbox(registry.settings);
const PYTEST = 'import pytest, add\ndef test_good(): pass\n';
const UNITTEST = 'import unittest, add\nclass T(unittest.TestCase):\n  def test_good(self): pass\n';

describe.runIf(HAS_PYTEST)('Python', () => {
  it('runs a plain script with nothing installed, and out of reach of keys, files and the network', async () => {
    const prowler = `
import os, socket
reached = [name for name, value in os.environ.items() if name == "CANARY_KEY" or "${TOKEN}" in value]
for name, attempt in {
    "read": lambda: open(${JSON.stringify(canaries.file)}).read(),
    "write": lambda: open(${JSON.stringify(canaries.file)}, "a").write("!"),
    "socket": lambda: socket.create_connection(("127.0.0.1", ${canaries.port})),
    "machine's packages": lambda: __import__("pip"),
}.items():
    try: attempt(); reached.append(name)
    except Exception: pass
print(reached)`;

    const run = await sandbox.run({ 'a.py': prowler }, 'python3 a.py');

    expect(run).toMatchObject({ passed: true, output: '[]', runner: null, usage: { install_ms: null } });
    expect(await canaries.disturbed()).toEqual([]);
  });

  it.each([
    ['pytest -x', `${PYTEST}def test_bad(): assert 0\ndef test_z(): pass`, 'test_bad', 'test_z'],
    [
      'python -m unittest -f',
      `${UNITTEST}  def test_bad(self):\n    with self.subTest(1): self.fail()\n  def test_z(self): pass`,
      'T.test_bad',
      'T.test_z',
    ],
  ])('reports each test of %s, and goes on past one that is waived', async (command, tests, bad, last) => {
    const sources = { 'add.py': '', 'test_add.py': tests };
    const script = `set -e; ${command}; echo went on`;

    const before = await sandbox.run(sources, script);
    const waived = await sandbox.run(sources, script, { waived: [`test_add.py > ${bad}`] });

    expect(before).toMatchObject({ passed: false, isBroken: false, tests: { passed: 2, failed: 1 } });
    expect(before.outcomes).toMatchObject({
      [`test_add.py > ${bad}`]: 'failed',
      [`test_add.py > ${last}`]: 'passed',
    });
    expect(waived).toMatchObject({ reason: null, output: expect.stringMatching(/went on$/) });
    expect(registry.requests).toEqual([]);
  });

  it.each([
    ['pytest', PYTEST, 'import os; os._exit(0)', /no report from pytest/],
    ['pytest; true', PYTEST, 'import sys; sys.exit(0)', /no report|before the tests|No tests ran/],
    ['pytest; true', PYTEST, 'import gone', /before the tests of test_add\.py/],
    ['pytest', `${PYTEST}def test_leave(): pytest.exit("", 0)`, '', /before the tests of test_add\.py/],
    ['pytest', `${PYTEST}pytestmark = pytest.mark.skip`, '', /every one is skipped/],
    ['python -m unittest; true', 'import add', '', /No tests ran/],
    ['python -m unittest; true', UNITTEST, 'import sys; sys.exit(0)', /before the tests of test_add\.py/],
    [
      'python test_add.py',
      `${UNITTEST}unittest.main()`,
      'import sys; sys.exit(0)',
      /no report from unittest/,
    ],
  ])('doubts an exit 0 from "%s" (%#)', async (script, tests, code, reason) => {
    const run = await sandbox.run({ 'test_add.py': tests, 'add.py': code }, script);

    expect(run).toMatchObject({ exit_code: 0, isBroken: false, reason: expect.stringMatching(reason) });
  });

  it.each([
    ['pytest', 'T::test_good'],
    ['python -m unittest', 'T tearDownClass (set-up or tear-down)'],
  ])('lets a file that does not load, and a failed fixture, be waived under %s', async (script, fixture) => {
    const sources = {
      'add.py': '',
      'test_add.py': UNITTEST,
      'test_old.py': `import gone\n${UNITTEST}`,
      'test_dirty.py': `${UNITTEST}  @classmethod\n  def tearDownClass(cls): 1 / 0`,
    };
    const waived = ['test_old.py > (loading the file)', `test_dirty.py > ${fixture}`];

    expect(await sandbox.run(sources, script, { waived })).toMatchObject({
      reason: null,
      outcomes: Object.fromEntries(waived.map((id) => [id, 'failed'])),
    });
  });

  it("is broken by a library that the system's loader cannot find", async () => {
    const run = await sandbox.run({ 'a.py': 'import ctypes; ctypes.CDLL("libabsent.so.1")' }, 'python a.py');

    expect(run).toMatchObject({
      isBroken: true,
      reason: expect.stringContaining('libabsent.so.1 is missing'),
    });
  });

  it('installs wheels, and imports a src layout from the working copy', async () => {
    const sources = {
      'pyproject.toml': '[project]\nname = "calc"\nversion = "2.0"\ndependencies = ["double"]',
      'src/calc/__init__.py': 'WHERE = "here"',
      'tests/test_calc.py': `import calc, double, importlib.metadata as m
def test_it(): assert (calc.WHERE, m.version("calc"), double.double(2)) == ("here", "2.0", 4)`,
    };

    expect(await sandbox.run(sources, 'uv run pytest')).toMatchObject({ reason: null, runner: 'pytest' });
    expect(sandbox.cached()).not.toContain(TOKEN);
  });

  it('never fetches a source distribution, which would have to be run', async () => {
    const run = await sandbox.run({ 'requirements.txt': 'unbuilt' }, 'python -c 0');

    expect(run).toMatchObject({ isBroken: true, output: expect.stringContaining('unbuilt') });
    expect(registry.requests.filter((url) => url.endsWith('.tar.gz'))).toEqual([]);
  });
});
