/** The refactor agent against a private registry, which answers only to its token. */
import { afterAll, describe, expect, it } from 'vitest';
import { testFile } from '../checks/files.js';
import { startRegistry, TOKEN } from '../environments/registry.js';
import { call, download, write } from '../support/muster.js';
import { CHECKS } from '../support/sum-project.js';
import { filesOf, solo } from './support.js';

const RELEASES = [
  '<a href="a">some_lib-1.9.0.tar.gz</a>',
  '<a href="b" data-requires-python=">=3.9">some_lib-1.10.0-py3-none-any.whl</a>',
  '<a href="c" data-yanked="">some_lib-1.11.0.tar.gz</a>',
  '<a href="d">some_lib-2.0.0rc1-py3-none-any.whl</a>',
];
const registry = await startRegistry(async (path) =>
  path === '/simple/some-lib/' ? { type: 'text/html', body: RELEASES.join('\n') } : undefined,
);
afterAll(registry.close);
await registry.publish('@acme/web', { 'index.js': 'exports.reply = (text) => `<p>${text}</p>`;' });
await registry.publish(
  '@acme/web',
  { 'index.js': 'exports.render = ({ text }) => `<p>${text}</p>`;' },
  { version: '2.0.0' },
);
await registry.publish('pad', {}, { version: '1.3.0', deprecated: 'Use padStart.' });
await registry.publish('fresh', {});

describe('asked for updates, the refactor agent', () => {
  const dependencies = {
    '@acme/web': '^1.0.0',
    pad: '^1.0.0',
    fresh: '1.0.0',
    gone: '1.0.0',
    '../download/fresh': '1.0.0',
    local: 'file:../local',
  };
  const files = filesOf({
    'package.json': JSON.stringify({ dependencies }),
    'requirements.txt': 'Some_Lib[fast]==1.2.0 # pinned\n-r other.txt\n',
  });
  const asking = [call('find_updates'), call('find_updates', { names: ['local'] })];

  it("reads the registries' metadata, and no other page, with a token that it never sees", async () => {
    const { told, muster } = await solo('refactor', asking, { files }, registry.settings);

    expect(told[0]!.split('\n')).toEqual([
      '@acme/web (package.json): ^1.0.0, latest 2.0.0, a new major version that may need changes to the code',
      'pad (package.json): ^1.0.0, latest 1.3.0, which the range allows',
      'pad (package.json) is deprecated: Use padStart.',
      'some-lib (requirements.txt): ==1.2.0, latest 1.10.0',
      'Up to date: 1.',
      expect.stringMatching(/nothing is known of \.\.\/download\/fresh, gone: The registry lists no release/),
    ]);
    expect(told[1]).toBe('Error: No manifest takes local from a registry.');
    expect(registry.requests).not.toContain('/download/fresh');
    expect(JSON.stringify(muster.model.requests.map(({ body }) => body))).not.toContain(TOKEN);
  });

  it('is told of a refusal, but not the page, which repeats the token', async () => {
    const settings = { ...registry.settings, MUSTER_NPM_TOKEN: 'stale-token' };

    const { told } = await solo('refactor', asking, { files }, settings);

    expect(told[0]).toMatch(/nothing is known of pad: .* answered 401 .*MUSTER_NPM_TOKEN/);
    expect(told[0]).not.toContain('stale-token');
  });
});

it('upgrades a framework: the new version is locked, and the code follows it under unchanged tests', async () => {
  const needing = (range: string) => JSON.stringify({ dependencies: { '@acme/web': range } });
  const page = (body: string) => `import web from '@acme/web';\nexport const page = (text) => ${body};\n`;
  const test = testFile(
    `import { page } from './page.mjs'; test('renders', () => assert.equal(page('a'), '<p>a</p>'));`,
  );
  const project = {
    'package.json': needing('^1.0.0'),
    'page.mjs': page('web.reply(text)'),
    'page.test.mjs': test,
  };

  const { task, told } = await solo(
    'refactor',
    [
      write({ 'package.json': needing('^2.0.0') }),
      'Done.',
      write({ 'page.mjs': page('web.render({ text })') }),
    ],
    { files: filesOf(project), checks: CHECKS },
    registry.settings,
  );

  expect(told[1]).toMatch(/The checks must pass before you finish[^]*web\.reply is not a function/);
  const { files, manifest } = await download(task);
  expect(JSON.parse(files['package-lock.json']!).packages['node_modules/@acme/web'].version).toBe('2.0.0');
  expect([files['page.test.mjs'], manifest.assurance]).toEqual([test, 'user_checks']);
});
