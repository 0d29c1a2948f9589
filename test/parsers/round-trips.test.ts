import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { printable } from '../../clients/cli/output/terminal.js';
import { intoBlobs, intoIndexes } from '../../clients/sdk/source-layout.js';
import { decodeFile, encodeFile } from '../../shared/text-file.js';
import { requireModestJson } from '../../shared/api/json-bounds.js';
import { pageQueryOf, pageView } from '../../shared/api/paging.js';
import { quote, splitChain } from '../../shared/checks/shell.js';
import { blocksIn } from '../../shared/code-blocks.js';
import { attachmentDisposition } from '../../shared/content-disposition.js';
import { cleanText, decodeText } from '../../shared/decode-text.js';
import { formatOf, readDocument } from '../../shared/definitions/document.js';
import { splitReasoning } from '../../shared/models/reasoning.js';
import { escapeText, fillQuotes, render } from '../../shared/workflows/text.js';
import { RUNS, textLike } from './fuzzing.js';

const holds = <Value>(values: fc.Arbitrary<Value>, check: (value: Value) => unknown): void =>
  fc.assert(
    fc.property(values, (value) => void check(value)),
    RUNS,
  );

/** What a file can hold: no NUL, and no half of a surrogate pair. */
const savable = textLike().map((text) => Buffer.from(text.replaceAll('\0', '')).toString());

it('reads the same text from every encoding that an editor saves', () => {
  holds(savable, (text) => {
    const wide = Buffer.from(`\uFEFF${text}`, 'utf-16le');
    for (const bytes of [Buffer.from(text), Buffer.from(`\uFEFF${text}`), wide, Buffer.from(wide).swap16()])
      expect(decodeText(bytes, 'It')).toBe(cleanText(text));
  });
});

it("writes a project's file back byte for byte, whatever its encoding", () => {
  const bytes = fc.oneof(
    fc.uint8Array().map((each) => Buffer.from(each)),
    fc
      .tuple(textLike(), fc.constantFrom('utf8', 'utf-16le', 'latin1'))
      .map(([text, to]) => Buffer.from(text, to)),
  );
  holds(bytes, (content) => {
    const file = decodeFile(content);
    if (file) expect(encodeFile(file.text, file)).toEqual(content);
  });
});

it('reads back the fields and the body of front matter', () => {
  const body = savable.map((text) => cleanText(text).trim()).filter(Boolean);
  holds(fc.tuple(fc.string(), body), ([description, prompt]) => {
    const source = `---\n${stringify({ description })}---\n${prompt}\n`;
    const reading = readDocument({ source, format: formatOf(source) }, 'prompt');
    expect(reading).toMatchObject({ fields: { description, prompt } });
  });
});

it('takes an escaped text for itself, and never reads a value as a template', () => {
  const text = textLike('{{ inputs.a }}', '{{ subtasks.b.output }}');
  holds(fc.tuple(text, text), ([input, output]) => {
    expect(render(escapeText(input), () => expect.unreachable()).text).toBe(input);
    const { text, quotes } = render('{{ inputs.a }}|{{ subtasks.b.output }}', ({ path }) =>
      path[0] === 'inputs' ? input : { subtask_id: 'b' },
    );
    expect(fillQuotes(text, quotes, () => output)).toBe(`${input}|${output}`);
  });
});

it('splits the words that it quoted', () => {
  holds(fc.array(textLike().filter((word) => !word.includes('\n'))), (words) => {
    expect(splitChain(['a', ...words].map(quote).join(' '))?.[0]?.words).toEqual(['a', ...words]);
  });
});

it('splits a command as a real shell does, or leaves it to one', () => {
  const unit = fc.constantFrom('a', ' ', '\t', '\u00a0', '\r', '"', "'", '=', '-', 'é', '"b c"', "''", '2');
  holds(fc.string({ unit }), (text) => {
    const script = `printf '%s\\0' first ${text}.`;
    const [command] = splitChain(script) ?? [];
    if (!command) return;
    const printed = execFileSync('sh', ['-c', script], { encoding: 'utf8' });
    expect(command.words.slice(2)).toEqual(printed.split('\0').slice(0, -1));
  });
});

it('finds a fenced file as it was written', () => {
  const code = textLike('```').filter((text) => !text.includes('````'));
  holds(code, (text) => {
    const fence = '````';
    expect(blocksIn(`a.py\n${fence}\n${text}\n${fence}`, () => true)).toEqual([
      { path: 'a.py', code: `${text}\n` },
    ]);
  });
});

it('loses nothing when it parts reasoning from an answer', () => {
  holds(
    textLike('<think></think>').map((text) => `<think>${text}`),
    (text) => {
      const { reasoning, answer } = splitReasoning(text);
      expect(reasoning + answer).toBe(text);
    },
  );
});

it('reads back the place that a cursor names', () => {
  holds(savable.filter(Boolean), (next) => {
    const cursor = pageView({ items: [], next }).next_cursor!;
    expect(pageQueryOf({ cursor, limit: 1 }).after).toBe(next);
  });
});

it('puts each file of an upload in one pack and one index', () => {
  const file = fc.record({ path: fc.string({ minLength: 1 }), bytes: fc.nat(400_000) });
  holds(fc.uniqueArray(file, { selector: ({ path }) => path, maxLength: 300, size: 'max' }), (files) => {
    for (const groups of [intoBlobs(files), intoIndexes(files)])
      expect(groups.flatMap((group) => group.map(({ path }) => path)).sort()).toEqual(
        files.map(({ path }) => path).sort(),
      );
  });
});

it("counts no bracket within a text towards a body's depth", () => {
  holds(textLike(), (text) => {
    expect(() => requireModestJson(JSON.stringify([text, '['.repeat(500)]))).not.toThrow();
    expect(() => requireModestJson(`[${JSON.stringify(text)},${'['.repeat(500)}`)).toThrow('nested');
  });
});

it('lets no control reach a terminal or a header', () => {
  holds(textLike('\x1b]8;\x07\x9b\u202e\x7f'), (text) => {
    expect(printable(text)).not.toMatch(/[^\P{Cc}\t\n]|\u202e/u);
    expect(attachmentDisposition(text)).toMatch(
      /^attachment; filename="[\w .-]*"(; filename\*=UTF-8''[\w.%-]*)?$/,
    );
  });
});
