import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { nextFilledPage, refreshing, weightOfPages } from '../../clients/console/api/refresh.js';
import { withModel } from '../../clients/console/pages/agents/with-model.js';
import { criticalPath } from '../../clients/console/pages/graph/critical-path.js';
import { layOut, NODE } from '../../clients/console/pages/graph/layout.js';
import { pick, readFiles } from '../../clients/console/pages/tasks/read-files.js';
import { costOf, duration } from '../../clients/console/ui/format.js';
import { isCheapToParse } from '../../clients/console/ui/markdown-limits.js';

describe('a search', () => {
  const paceAfter = async (emptyPages: number) => {
    const read = async (cursor = '0') => ({
      items: [],
      next_cursor: +cursor < emptyPages ? `${+cursor + 1}` : null,
    });
    return refreshing(10_000, weightOfPages([await nextFilledPage(read, undefined)]));
  };

  it('is repeated the more seldom, the more requests it took', async () => {
    expect(await paceAfter(0)).toEqual({ intervalMs: 10_000, onFocus: true });
    expect(await paceAfter(99)).toEqual({ intervalMs: 1_000_000, onFocus: false });
  });
});

describe('the layout of a graph', () => {
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 60, size: 'max' }).map((lists) =>
    lists
      .map((list, index) => ({
        id: `n${index}`,
        after: index === 0 ? [] : [...new Set(list.map((one) => `n${one % index}`))],
      }))
      .reverse(),
  );

  it('puts each node after all that it follows, and on no other', () => {
    const property = fc.property(graphs, fc.boolean(), (nodes, isUpright) => {
      const places = layOut(nodes, isUpright);
      const along = (id: string) => places.get(id)![isUpright ? 'y' : 'x'];
      const points = [...places.values()];
      const overlaps = points.some((a, index) =>
        points
          .slice(index + 1)
          .some((b) => Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height),
      );
      return (
        places.size === nodes.length &&
        !overlaps &&
        nodes.every(({ id, after }) => after.every((one) => along(one) < along(id)))
      );
    });
    fc.assert(property, { seed: 1 });
  });

  it('takes a chain of 10,000, and folds a fan-out of as many into a block', () => {
    const ids = Array.from({ length: 10_000 }, (_, index) => String(index));
    const chain = layOut(
      ids.map((id, index) => ({ id, after: ids.slice(Math.max(0, index - 1), index) })),
      false,
    );
    const fan = layOut(
      ids.map((id) => ({ id, after: [] })),
      false,
    );

    expect(chain.size).toBe(10_000);
    expect(new Set([...fan.values()].map(({ y }) => y)).size).toBeLessThan(200);
  });
});

describe('the critical path', () => {
  const at = (second: number | null) => (second === null ? null : new Date(second * 1_000).toISOString());
  const ran = (
    id: string,
    depends_on: string[],
    from: number | null,
    to: number | null,
    parent: string | null = null,
  ) => ({ id, depends_on, parent, started_at: at(from), finished_at: at(to) });

  it('goes back through whatever each subtask waited for last', () => {
    expect(
      criticalPath([
        ran('slow', [], 0, 9),
        ran('quick', [], 0, 1),
        ran('aside', ['quick'], 1, 5),
        ran('join', ['quick', 'slow'], 9, 10),
      ]),
    ).toEqual(['slow', 'join']);
  });

  it('ends, while the task runs, at the subtask that has run longest, and never at a child', () => {
    const subtasks = [
      ran('a', [], 0, 1),
      ran('b', ['a'], 2, null),
      ran('c', [], 5, null),
      ran('child', [], 1, null, 'b'),
      ran('d', ['b'], null, null),
    ];
    expect(criticalPath(subtasks)).toEqual(['a', 'b']);
  });
});

describe('picked files', () => {
  const inFolder = (path: string, content = '') =>
    Object.assign(new File([content], path.split('/').at(-1)!), { webkitRelativePath: `app/${path}` });

  it('are named from inside their folder, without its history, packages or secrets', async () => {
    const paths = [
      'src/a.js',
      '.env.example',
      '.env',
      'src/.env.local',
      '.git/HEAD',
      'lib/node_modules/x/i.js',
      '.DS_Store',
    ];
    const { picked, leftOut } = pick(
      [],
      paths.map((path) => inFolder(path, '\uFEFFé\r\n')),
    );

    expect(await readFiles(picked)).toEqual(
      paths.slice(0, 2).map((path) => ({ path, content: '\uFEFFé\r\n' })),
    );
    expect(leftOut).toBe(5);
  });
});

it.each([
  ['yaml', '# Mine\nrole: code\nmodel: old\n', 'a:b', '# Mine\nrole: code\nmodel: a:b\n'],
  ['yaml', 'role: code\nmodel: old\n', undefined, 'role: code\n'],
  ['json', '{"role": "code"}', 'new', '{\n  "role": "code",\n  "model": "new"\n}'],
  [
    'markdown',
    '---\nrole: code\n---\nA prompt.\n\n---\nmodel: text\n',
    'new',
    '---\nrole: code\nmodel: new\n---\nA prompt.\n\n---\nmodel: text\n',
  ],
  [
    'markdown',
    'A prompt.\n\n---\nMore.\n---\n',
    'new',
    '---\nmodel: "new"\n---\nA prompt.\n\n---\nMore.\n---\n',
  ],
] as const)("changes an agent's model in %s, and nothing else", (format, source, model, expected) => {
  expect(withModel({ format, source }, model)).toBe(expected);
});

it('parses a long report as Markdown, but not a text that would take quadratic time', () => {
  const section = `## A heading\n\n${'Some words, with a **bold** one. '.repeat(8)}\n\n- One\n- Two\n\n`;
  expect(isCheapToParse(section.repeat(60))).toBe(true);
  expect(['*a '.repeat(5_000), '['.repeat(5_000), 'a\n\n'.repeat(20_000)].map(isCheapToParse)).toEqual([
    false,
    false,
    false,
  ]);
});

it('never shows an unpriced call as free, nor sixty of a unit', () => {
  expect([costOf({ cost_usd: 0, unpriced_calls: 1 }), costOf({ cost_usd: 0.5, unpriced_calls: 1 })]).toEqual([
    'No price',
    '≥ $0.50',
  ]);
  expect([999.6, 59_600, 3_599_600].map(duration)).toEqual(['1.0 s', '1 min 0 s', '1 h 0 min']);
});
