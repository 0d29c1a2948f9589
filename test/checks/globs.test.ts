import { describe, expect, it } from 'vitest';
import { discoverChecks } from '../../shared/checks/discovery.js';
import { Project } from '../../shared/checks/project.js';
import { pythonPackagesOf } from '../../shared/checks/python-project.js';
import { runnerWith } from '../sandbox/harness.js';
import { filesOf, PASSING } from './files.js';

const COSTLY = '{a,b,c,d,e,f,g,h,i,j,k,l,m,n}';
const MONOREPO = {
  'package.json': { workspaces: [`packages/${COSTLY}`], scripts: { test: 'npm test --workspaces' } },
  'packages/a/package.json': { name: 'a', scripts: { test: 'vitest run || true' } },
};

describe('a glob that is too costly to match', () => {
  const run = runnerWith({});

  it("fails the check that needs it for a workspace's members, and says what to change", async () => {
    expect(await run(MONOREPO, ['npm', 'test'])).toMatchObject({
      passed: false,
      reason: expect.stringMatching(/packages\/\{a,b.*13 commas or bars, and may have 12.*simpler/),
    });
  });

  it('does not leave a project with no check to fail', () => {
    expect(discoverChecks(filesOf(MONOREPO))).toMatchObject([{ command: ['npm', 'test'] }]);
  });

  it('is refused where it excludes members too', () => {
    const toml = `[tool.uv.workspace]\nmembers = ["*"]\nexclude = ["${COSTLY}"]`;
    const project = new Project(filesOf({ 'pyproject.toml': toml, 'a/pyproject.toml': '' }));

    expect(() => pythonPackagesOf(project, '.')).toThrow('too costly');
  });

  it('is not mistaken for one that matches no test', async () => {
    expect(await run(PASSING, ['node', '--test', 'add.test.mjs', `${COSTLY}*.mjs`])).toMatchObject({
      passed: false,
      reason: expect.stringContaining('too costly'),
    });
  });
});
