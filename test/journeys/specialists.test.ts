import { expect, it } from 'vitest';
import { APPROVE, call, download, lastMessage, planned, step, turnOf } from '../support/muster.js';
import { startJourney } from './support/journey.js';

const CALLS: Record<string, object[]> = {
  executor: [call('run_command', { command: `node -e "fs.writeFileSync('made.md', 'Made.')"` })],
  builder: [call('build', { all: true })],
  refactor: [call('find_smells')],
  research: [call('fetch_url', { url: 'not an address' })],
};

it('each specialist has its tools, with the libraries that they load late', async () => {
  const muster = await startJourney((request: any) =>
    request.agent === 'reviewer' ? APPROVE : (CALLS[request.agent]![turnOf(request)] ?? 'Done.'),
  );
  const files = [
    { path: 'package.json', content: '{"name": "app", "scripts": {"lint": "node --check a.mjs"}}' },
    { path: 'a.mjs', content: 'const forgotten = 1;\n' },
    { path: 'b.py', content: 'import os\n' },
  ];

  const task = await muster.run(
    planned(
      Object.keys(CALLS).map((agent) => step(agent, [], { agent })),
      { files },
    ),
  );

  const toldTo = (agent: string) =>
    lastMessage(muster.model.requests.findLast((request) => request.agent === agent));
  expect(toldTo('builder')).toContain('app: `npm run lint` passed');
  expect(toldTo('refactor')).toMatch(/a\.mjs: line 1: 'forgotten'[^]*b\.py: line 1: `os`/);
  expect(toldTo('research')).toMatch(/^Error: Give a whole URL/);
  expect((await download(task)).files['made.md']).toBe('Made.');
});
