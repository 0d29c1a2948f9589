import { describe, expect, it } from 'vitest';
import { listIn } from '../../shared/workflows/lists.js';

describe('the list in a text', () => {
  it.each([
    ['a JSON array', '["a", "b"]'],
    ['a fenced one among prose', 'Sure [see below]:\n```json\n[\n  "a",\n  "b"\n]\n```\nAny more?'],
    ['one within a sentence', 'They are ["a", "b"].'],
    ['an object with one array', '{"count": 2, "items": ["a", "b"]}'],
    ['one after reasoning', '<think>Maybe ["x"]?</think>\n["a", "b"]'],
    ['lines from Windows', 'a\r\n\r\nb\r\n'],
    ['bullets under a heading', 'Topics:\n- a\n* b\n\nThat is all.'],
    ['numbers', '1. a\n2) b'],
    ['bullets with details below them', '- a\n  - of a\n- b'],
  ])('is found in %s', (_, text) => expect(listIn(text)).toEqual(['a', 'b']));

  it('may be empty, or hold numbers, or have brackets in its lines', () => {
    expect(['', ' []\n', '[1, 2]'].map(listIn)).toEqual([[], [], [1, 2]]);
    expect(listIn('- see [1]\n- env["HOME"]')).toEqual(['see [1]', 'env["HOME"]']);
    expect(listIn('read env["HOME"]\nwrite it')).toEqual(['read env["HOME"]', 'write it']);
    expect(listIn('[a] first\n[b] second [c]')).toEqual(['[a] first', '[b] second [c]']);
  });

  it.each(['["a", "b', '[\n"a",\n"b",', "['a', 'b']", '{"a": [1], "b": [2]}'])(
    'is not guessed from %s',
    (text) => expect(() => listIn(text)).toThrow('is not one list'),
  );
});
