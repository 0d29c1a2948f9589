import { describe, expect, it } from 'vitest';
import { APPROVE, call, download, planned, startMuster, step, turnOf, write } from '../support/muster.js';
import { CHECKS, SUM, TEST } from '../support/sum-project.js';
import { branching, filesOf, solo, startService, totalling, type ServiceRequest } from './support.js';

async function scansOf(task: any) {
  const { manifest } = await download(task);
  return Object.fromEntries(manifest.scans.map((scan: any) => [scan.name, scan]));
}

/** Answers as OSV's documentation says. */
function osv({ method, url, body }: ServiceRequest) {
  if (method !== 'POST' || url.pathname !== '/v1/querybatch') return 404;
  if (!body.queries.every((query: any) => query.version && ['npm', 'PyPI'].includes(query.package.ecosystem)))
    return 400;
  const vulns = [{ id: 'GHSA-test', modified: '2024-01-01T00:00:00Z' }];
  return { results: body.queries.map((query: any) => (query.package.name === 'leaky' ? { vulns } : {})) };
}

describe('the reviewer', () => {
  it('is shown what kind of project it is, and what tools find in the change but not before it', async () => {
    const old = `${branching('old', 12)}export const legacy = (text) => eval(text);\n`;
    const files = filesOf({
      'package.json': '{"type": "module", "bin": "cli.js"}',
      '.editorconfig': '',
      'cart.js': totalling('cart'),
      'old.js': old,
    });
    const changes = write({
      'old.js': `// Moved down.\n${old}`,
      'new.ts': `${totalling('copy')}${branching('pick', 11)}export const run = (text: string) => new Function(text); // eslint-disable-line\n`,
      'load.py': 'import pickle\n\ndef load(data):\n    return pickle.loads(data)  # noqa\n',
    });

    const { task, briefOf } = await solo('code', [changes], { files, parameters: { allow_unchecked: true } });

    const finding = (path: string, message: RegExp) => ({ path, message: expect.stringMatching(message) });
    expect(await scansOf(task)).toMatchObject({
      complexity: { status: 'found', findings: [finding('new.ts', /^line 10: .*complexity of 12/)] },
      duplication: { status: 'found', findings: [finding('new.ts', /repeat cart.js/)] },
      insecure_patterns: {
        detail: 'Ruff and ESLint, on 3 files.',
        findings: [finding('load.py', /^line 4: .*S301/), finding('new.ts', /no-new-func/)],
      },
      vulnerable_dependencies: { status: 'not_run', detail: expect.stringContaining('MUSTER_OSV_URL') },
    });
    expect(briefOf('_review-1')).toMatch(
      /Kind: a command-line tool\n[^]*Modules: ES modules\nStyle is set by: .editorconfig/,
    );
    expect(briefOf('_review-1')).toMatch(/insecure_patterns: found[^]*vulnerable_dependencies: not run/);
  });

  const request = planned([step('a', [], { agent: 'code' })], {
    files: filesOf({ 'requirements.txt': 'leaky==1.0.0\nsound==2.0\nloose>=1\n' }),
  });

  it('asks the advisory source once, even when its review is resumed', async () => {
    const source = await startService(osv);
    let refusals = 0;
    const muster = await startMuster(
      (asked) => {
        if (asked.agent === 'reviewer') return refusals++ === 0 ? { refusal: 'No.' } : APPROVE;
        return [write({ 'a.md': 'A' })][turnOf(asked)] ?? 'Done.';
      },
      { MUSTER_OSV_URL: source.url },
    );
    const { id } = await muster.run(request);

    const [escalation] = (await muster.get('/escalations?status=open')).items;
    await muster.post(`/escalations/${escalation.id}/resolve`, { answer: 'Go on.' });

    expect(await scansOf(await muster.until(id, ({ status }) => status === 'completed'))).toMatchObject({
      complexity: { status: 'not_run' },
      vulnerable_dependencies: {
        detail: 'OSV, on 2 versions.',
        findings: [{ path: 'requirements.txt', message: 'leaky 1.0.0, there before the change: GHSA-test' }],
      },
    });
    expect(source.requests).toHaveLength(1);
  });

  it.each([
    [503, /HTTP 503/],
    [{ results: [] }, /not answer with the JSON/],
  ])('is told that the scan did not run when the source answers %j', async (answer, detail) => {
    const source = await startService(() => answer);

    const { task } = await solo('code', [write({ 'a.md': 'A' })], request, { MUSTER_OSV_URL: source.url });

    expect((await scansOf(task)).vulnerable_dependencies).toMatchObject({
      status: 'not_run',
      detail: expect.stringMatching(detail),
    });
  });

  describe("given the user's benchmark", () => {
    const files = [TEST, ...filesOf({ 'sum.mjs': SUM, 'bench.mjs': "import './sum.mjs';\n" })];
    const timed = (script: string, addition: string) =>
      solo(
        'refactor',
        [call('edit_file', { path: 'sum.mjs', old_text: 'export', new_text: `${addition}\nexport` })],
        {
          files,
          checks: CHECKS,
          parameters: { benchmark: ['node', script] },
        },
      );

    it('is shown the timings before and after', async () => {
      const { briefOf } = await timed(
        'bench.mjs',
        "if (process.argv[1].endsWith('bench.mjs')) setTimeout(() => console.log('slept'), 900);",
      );

      expect(briefOf('_review-1')).toMatch(
        /benchmark: found. `node bench.mjs` took \d+ ms before.*\nIt printed after: slept\n- It became slower/,
      );
    });

    it('is told when it could not run', async () => {
      const { briefOf } = await timed('missing.mjs', '// Adds.');

      expect(briefOf('_review-1')).toContain(
        'benchmark: not run. `node missing.mjs` failed before the change',
      );
    });
  });
});
