import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../local/adapters/index.js';
import { createAgentCatalog } from '../../shared/agents/catalog.js';
import { Library } from '../../shared/definitions/library.js';
import { ProjectDefinitions } from '../../shared/definitions/store.js';
import { systemClock } from '../../shared/ports/clock.js';

const builtIns = createAgentCatalog();
const NOTE = { kind: 'template', name: 'note' } as const;

/** Each call of `aProcess` has caches of its own, and fails its storage calls once it has made `lifespan` of them. */
function aProject() {
  const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
  const store = openStore(folder);
  onTestFinished(() => store.close().then(() => rmSync(folder, { recursive: true })));
  return function aProcess(lifespan = Infinity) {
    const mortal = <Port extends object>(port: Port): Port =>
      Object.fromEntries(
        Object.entries(port).map(([name, call]) => [
          name,
          (...args: unknown[]) => (lifespan-- > 0 ? call(...args) : Promise.reject(new Error('Died.'))),
        ]),
      ) as Port;
    const ports = { records: mortal(store.records), clock: systemClock };
    const definitions = new ProjectDefinitions(new Library(mortal(store.blobs), builtIns), ports, 'default');
    const write = (text: string, names = ['note']) => {
      const content = { format: 'text', source: text, fields: { text } } as const;
      const additions = names.map((name) => ({ ...NOTE, name, uses: [], content }));
      return definitions.commit(async () => ({ additions, removals: [] }), { id: 'key', name: 'Ada' });
    };
    const history = async (name = 'note') => {
      const versions = await definitions.versions({ ...NOTE, name }, 100);
      const snapshot = await definitions.current();
      return Promise.all(
        versions.map(async (each) => `${each.version}: ${(await snapshot.contentOf(each)).source}`),
      );
    };
    return { write, history };
  };
}

describe('the store of definitions', () => {
  it('gives each of the writers that race from different processes a version of its own', async () => {
    const aProcess = aProject();
    const texts = ['a', 'b', 'c', 'd', 'e', 'f'];

    const changes = await Promise.all(texts.map((text) => aProcess().write(text)));

    const acknowledged = changes.map(([change], index) => `${change!.version}: ${texts[index]}`);
    expect(await aProcess().history()).toEqual(acknowledged.sort().reverse());
  });

  it('shows none of a change whose writer died at any point, and then all of it', async () => {
    const aProcess = aProject();
    await aProcess().write('old');

    let lifespan = 0;
    while (
      !(await aProcess(lifespan++)
        .write('new', ['note', 'other'])
        .catch(() => undefined))
    )
      expect([await aProcess().history(), await aProcess().history('other')]).toEqual([['1: old'], []]);

    expect(lifespan).toBeGreaterThan(5);
    expect([await aProcess().history(), await aProcess().history('other')]).toEqual([
      ['2: new', '1: old'],
      ['1: new'],
    ]);
  });
});
