/** What a project that depends on the package must be able to do with it. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { apiOf } from '../support/api.js';
import { KEY, serve } from './command.js';
import { npm, run } from './outside.js';

const { devDependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const SDK_PROGRAM = `import { AdapterError, defineAdapter, z } from 'muster-agents/adapter';
import { MusterClient, type Task } from 'muster-agents/sdk';

const adapter = defineAdapter({
  kind: 'own',
  settings: z.object({ space: z.string() }),
  check: async ({ settings }) => settings.space.trim(),
});
const muster = new MusterClient();
const { id } = await muster.createTask({
  goal: 'Say so.',
  plan: { subtasks: [{ id: 'say', agent: 'analysis', instructions: 'Say so.' }] },
});
for await (const event of muster.watchTask(id)) void event.type;
const task: Task = await muster.getTask(id);
// @ts-expect-error If the types had decayed to any, this would compile.
void (task.status === 'no such status');
console.log(task.result?.output, adapter.kind, new AdapterError('No.') instanceof Error);
`;

const APP_WITH_ADAPTER = `const { App } = require('aws-cdk-lib');
const { MusterStack } = require('muster-agents/cdk');
new MusterStack(new App(), 'Agents', { adapters: ['./wiki.mjs'] });
`;

export function itServesAsALibrary(project: string): void {
  const inProject = (path: string) => join(project, path);
  /** The package's own declarations are checked too, so one that names a package which is not installed fails. */
  const compile = (file: string, ...flags: string[]) =>
    run(project, ['node_modules/.bin/tsc', '--strict', '--target', 'es2022', ...flags, file]);
  const add = (from: Record<string, string>, ...names: string[]) =>
    npm(project, 'install', ...names.map((name) => `${name}@${from[name]}`));

  async function synthesize(app: string) {
    const outdir = inProject(`${app}.out`);
    await run(project, ['env', `CDK_OUTDIR=${outdir}`, 'node', app]);
    const { Resources } = JSON.parse(readFileSync(join(outdir, 'Agents.template.json'), 'utf8'));
    const codeOf = (name: string): string => {
      const [, resource] = Object.entries<any>(Resources).find(
        ([id, { Type }]) => Type === 'AWS::Lambda::Function' && id.startsWith(`Muster${name}Function`),
      )!;
      return join(outdir, `asset.${resource.Properties.Code.S3Key.replace('.zip', '')}`);
    };
    return { codeOf };
  }

  it("compiles and runs a TypeScript program that uses the SDK and the adapters' interface", async () => {
    await add(devDependencies, 'typescript', '@types/node');
    writeFileSync(inProject('program.ts'), SDK_PROGRAM);
    await compile('program.ts', '--module', 'preserve', '--noEmit', '--types', 'node');
    await compile('program.ts', '--module', 'nodenext');
    const url = await serve(inProject('node_modules/.bin/muster'), project);

    const { stdout } = await run(project, [
      'env',
      `MUSTER_URL=${url}`,
      `MUSTER_API_KEY=${KEY}`,
      'node',
      'program.js',
    ]);

    expect(stdout).toBe('Done. own true\n');
  });

  it("loads a user's adapter into the local server", async () => {
    cpSync(inProject('node_modules/muster-agents/examples/adapter/wiki.mjs'), inProject('wiki.mjs'));
    const url = await serve(inProject('node_modules/.bin/muster'), project, {
      MUSTER_ADAPTERS: './wiki.mjs',
    });
    const wiki = {
      kind: 'wiki',
      url: 'https://wiki.example',
      auth: { type: 'bearer', token: 'INTEGRATION_WIKI' },
    };
    const put = (space: string) =>
      apiOf({ url }, KEY).request('PUT', '/integrations/wiki', { ...wiki, settings: { space } });

    expect(await put('team')).toMatchObject({ status: 200 });
    expect(await put('no such space!')).toMatchObject({ status: 400 });
  });

  it('synthesizes the construct in a new CDK app, with no bundler', async () => {
    await add(peerDependencies, 'aws-cdk-lib', 'constructs');
    cpSync(inProject('node_modules/muster-agents/examples/cdk-app/app.ts'), inProject('app.ts'));
    await compile('app.ts', '--module', 'nodenext');

    const { codeOf } = await synthesize('app.js');

    expect(readdirSync(codeOf('Api'))).toEqual(
      expect.arrayContaining(['index.mjs', 'console', 'definitions']),
    );
    expect(readdirSync(join(codeOf('Reviewer'), 'node_modules/@astral-sh/ruff-wasm-nodejs'))).toContainEqual(
      expect.stringMatching(/\.wasm$/),
    );
  });

  it("bundles a user's adapter into the publisher, from CommonJS, once esbuild is there", async () => {
    writeFileSync(inProject('adapted.cjs'), APP_WITH_ADAPTER);
    await expect(synthesize('adapted.cjs')).rejects.toThrow('npm install esbuild');
    await add(peerDependencies, 'esbuild');

    const { codeOf } = await synthesize('adapted.cjs');

    // Beside no node_modules, as in Lambda.
    const deployed = `${project}-publisher`;
    cpSync(codeOf('Publisher'), deployed, { recursive: true });
    const load = "import('./adapters/0.mjs').then((module) => console.log(module.default.kind))";
    expect((await run(deployed, ['node', '--eval', load])).stdout).toBe('wiki\n');
  });
}
