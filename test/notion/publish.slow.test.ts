import { describe, expect, it } from 'vitest';
import { connected } from './support/publishing.js';
import { flatReport, MIXED_REPORT } from './support/report.js';
import { isWrite, type Fault } from './support/server.js';
import { plain, text } from './support/workspace.js';

async function published(markdown: string) {
  const { publish, pages, notion, workspace } = await connected();
  await publish(markdown);
  const blocks = workspace.live(workspace.live(notion.parent)[0]!.id);
  return { page: pages()[0]!, blocks, pieces: blocks.flatMap(({ content }) => content.rich_text ?? []) };
}

describe('Markdown in Notion', () => {
  it('keeps its structure', async () => {
    const { page, blocks } = await published(
      '# Title\n\n## Two\n\n###### Six\n\n1. one\n   - [x] done\n\n> said\n>\n> > inner\n\n```ts\nlet a\n```\n\n```klingon\n```\n\na|b\n-|-\nc\n\n---\n\n4. four',
    );

    expect(page).toEqual([
      ...[
        'Title',
        'heading_2 Two',
        'heading_4 Six',
        'numbered_list_item one',
        ' to_do done',
        'quote said',
        ' quote inner',
      ],
      ...['code let a', 'code', 'table', ' table_row a|b', ' table_row c|', 'divider', 'paragraph 4. four'],
    ]);
    expect(blocks.flatMap(({ content }) => content.language ?? [])).toEqual(['typescript', 'plain text']);
    expect(blocks[2]!.children[0]!.content.checked).toBe(true);
  });

  it('keeps emphasis and links, and leaves as text whatever would load, run or mention', async () => {
    const inert = '![cat](https://a.example/c.png) <mention-user url="u"/> @everyone';
    const long = `https://a.example/${'x'.repeat(2_000)}`;
    const { pieces } = await published(
      `***[a][r]*** [b](javascript:go) [c](../d) [e](${long}) ${inert}\n\n[r]: https://a.example`,
    );

    expect(pieces.filter((piece) => piece.text.link)).toEqual([
      {
        type: 'text',
        text: { content: 'a', link: { url: 'https://a.example/' } },
        annotations: { bold: true, italic: true },
      },
    ]);
    expect(plain(pieces)).toBe(`a b (javascript:go) c (../d) e (${long}) ${inert}`);
  });

  it('splits long text between characters, and loses none of it', async () => {
    const family = '👨‍👩‍👧';
    const texts = [`x${family.repeat(600)}`, '語'.repeat(210_000), `e${'\u{e0100}'.repeat(1_500)}`];
    const { pieces } = await published([...texts, `- ${'`a`b'.repeat(40)}`].join('\n\n'));

    expect(plain(pieces)).toBe(texts.join('') + 'ab'.repeat(40));
    expect(pieces.slice(0, 3).map((piece) => piece.text.content.endsWith(family))).toEqual([
      true,
      true,
      true,
    ]);
  });

  it('nests to any depth, holds an item of many styles, and turns a table that is too wide into lines', async () => {
    const levels = Array.from({ length: 12 }, (_, level) => level);
    const row = (cell: string) => Array(101).fill(cell).join(' | ');
    const { page } = await published(
      `${levels.map((level) => `${'  '.repeat(level)}- ${level}`).join('\n')}\n- ${'`a`b'.repeat(51)}\n\n${row('h')}\n${row(':-')}`,
    );

    expect(page.slice(1)).toEqual([
      ...levels.map((level) => `${' '.repeat(level)}bulleted_list_item ${level}`),
      ...[`bulleted_list_item ${'ab'.repeat(50)}`, ' paragraph ab', `paragraph ${row('h')}`],
    ]);
  });
});

describe('a publish', () => {
  const small = flatReport(250);

  it.each([
    ['flat', { ...flatReport(1_000), fewestWrites: 10 }],
    ['mixed', MIXED_REPORT],
  ])(
    'sends a %s report of 1,000 blocks in the fewest writes',
    async (_, { markdown, outline, fewestWrites }) => {
      const { publish, pages, notion } = await connected();

      await publish(markdown);

      expect(outline).toHaveLength(1_000);
      expect(pages()).toEqual([['A goal', ...outline]]);
      expect([notion.seen.filter(isWrite).length, notion.seen.length]).toEqual([
        fewestWrites,
        fewestWrites + 2,
      ]);
    },
  );

  it.each<Fault>([
    {},
    { applied: true },
    { status: 500 },
    { status: 503, applied: true },
    { status: 504, applied: 'late' },
    { status: 409 },
    { status: 529 },
  ])('makes one whole page of like blocks, though each write first meets %j', async (fault) => {
    const { publish, pages, notion } = await connected();
    const tried = new Set<number>();
    notion.fault = (request) => {
      const progress = pages()[0]?.length ?? 0;
      return isWrite(request) && tried.size < 3 && !tried.has(progress) && tried.add(progress)
        ? fault
        : undefined;
    };

    await publish('Same.\n\n'.repeat(250));

    expect(tried.size).toBe(3);
    expect(pages()).toEqual([['A goal', ...Array(250).fill('paragraph Same.')]]);
  });

  it.each([1, 2, 3, 4, 5, 6, 7, 8])('goes on after a crash in step %i', async (afterSteps) => {
    const { publish, pages, crash } = await connected();
    const markdown = `- a\n  - b\n    - c\n      - d\n        - e\n\n${small.markdown}`;
    crash.afterSteps = afterSteps;
    await expect(publish(markdown)).rejects.toThrow('Crashed.');

    await publish(markdown);

    const list = [...'abcde'].map((item, level) => `${' '.repeat(level)}bulleted_list_item ${item}`);
    expect(pages()).toEqual([['A goal', ...list, ...small.outline]]);
  });

  it("says that a page is unfinished, and keeps a person's note when it is retried", async () => {
    const { publish, pages, notion, workspace } = await connected();
    notion.fault = ({ route }) => (route === 'PATCH blocks/ID/children' ? { status: 502 } : undefined);
    await expect(publish(small.markdown)).rejects.toMatchObject({ retryable: true });
    expect(pages()[0]![0]).toMatch(/^A goal \(unfinished, \w+\)$/);
    workspace.append(
      workspace.live(notion.parent)[0]!.id,
      [{ paragraph: { rich_text: text('Mine.') } }],
      'ann',
    );
    notion.fault = () => undefined;

    await publish(small.markdown);

    expect(pages()).toEqual([
      ['A goal', ...small.outline.slice(0, 100), 'paragraph Mine.', ...small.outline.slice(100)],
    ]);
  });

  it('gives the remedy for a page that is not shared, and for a wrong token', async () => {
    const { admit, check, notion } = await connected();
    expect(await check()).toContain(`under the page ${notion.parent}`);
    await admit({
      parent: `https://www.notion.so/acme/Reports-${notion.parent.replaceAll('-', '')}?v=${'0'.repeat(32)}`,
    });

    await expect(admit({ parent: crypto.randomUUID() })).rejects.toMatchObject({
      remedy: expect.stringContaining('Connections'),
    });
    notion.token = 'another';
    await expect(check()).rejects.toMatchObject({
      retryable: false,
      remedy: expect.stringContaining('token'),
    });
  });
});

describe('a template', () => {
  const document = '# Week 1\n\n## Key risks\n\nRain {{ title }}.\n\n### More\n\n## Plans\n\nNone.';

  it("that is a page is filled with sections and plain values, and so are a database's properties", async () => {
    const { publish, pages, workspace, notion } = await connected();
    const { id, source } = workspace.addDatabase({ Name: 'title', Week: 'date', Tags: 'multi_select' });
    const template_page = workspace.addPage();
    workspace.append(template_page, [
      {
        callout: {
          rich_text: [...text('For {{ task.'), ...text('goal }}')],
          children: [{ paragraph: { rich_text: text('{{ section.key_risks }}') } }],
        },
      },
    ]);
    notion.fault = ({ route }) => (route === 'POST pages' ? { applied: true } : undefined);

    await publish(document, {
      parent: id,
      template_page,
      properties: { Week: '2027-01-04/2027-01-11', Tags: ['{{ title }}'] },
    });

    expect(pages(source)).toEqual([
      ['Week 1', 'callout For A *goal* {{ date }}', ' paragraph Rain {{ title }}.', ' heading_3 More'],
    ]);
    expect(workspace.live(source)[0]!.content).toMatchObject({
      Week: { date: { start: '2027-01-04', end: '2027-01-11' } },
      Tags: { multi_select: [{ name: 'Week 1' }] },
    });
  });

  it('that cannot be filled is refused before any page is made', async () => {
    const { admit, publish, pages, workspace } = await connected();
    const { id: parent } = workspace.addDatabase({ Name: 'title', State: 'status', Owner: 'people' });

    await expect(admit({ template: 'Hello' })).rejects.toThrow('no place for the document');
    await expect(admit({ template: '{{ content }}\n\n{{ titel }}' })).rejects.toThrow(
      '"titel" is not a placeholder here; use one of title',
    );
    await expect(admit({ template: 'See {{ content }}' })).rejects.toThrow('a paragraph of its own');
    await expect(admit({ properties: { State: 'Open' } })).rejects.toThrow('Only a page in a database');
    await expect(admit({ parent, properties: { State: 'Shut' } })).rejects.toThrow('one of Open, Done');
    await expect(admit({ parent, properties: { Owner: 'ann' } })).rejects.toThrow('of the type people');
    await expect(publish(document, { template: '{{ section.costs }}' })).rejects.toThrow('no such heading');
    await expect(publish(`${'>'.repeat(500)} deep`)).rejects.toThrow('nested too deep');
    expect(pages()).toEqual([]);
  });
});
