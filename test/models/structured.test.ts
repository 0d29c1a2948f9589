import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { parseStructured, parseToolArguments } from '../../shared/models/structured.js';

const review = z.object({
  verdict: z.enum(['approve', 'request_changes']),
  findings: z.array(z.object({ path: z.string().optional(), message: z.string() })).default([]),
});

const APPROVE = '{"verdict": "approve"}';
const REQUEST = '{"verdict": "request_changes"}';
const fenced = (text: string) => `\`\`\`json\n${text}\n\`\`\``;
const failed = (words: string) => ({ ok: false, problem: expect.stringContaining(words) });

describe('a structured reply', () => {
  it.each([
    ['alone', REQUEST],
    ['in prose and a fence', `It's {not} fine:\n${fenced(REQUEST)}\nThat's all.`],
    ['after a draft in reasoning', `<think>Perhaps ${APPROVE}</think>${REQUEST}`],
    ['after reasoning that follows prose', `Well. <think>{"verdict": "appr</think> ${REQUEST}`],
    ['after a draft in a reasoning block', `<reasoning>${APPROVE}</reasoning>${REQUEST}`],
    ['after reasoning that the template opened', `Perhaps {"verdict": "appr\n</think>\n${REQUEST}`],
    ['after a lone closing tag', `Perhaps ${APPROVE}</think>${REQUEST}`],
    ['after a broken draft and a lone closing tag', `Perhaps {"verdict": </think>${REQUEST}`],
    ['before a mention of the tag', `${REQUEST} The code drops \`</think>\` and <think> tags.`],
    ['beside unrelated JSON', `The file has {"name": "x"} and {}. ${REQUEST}`],
    ['said twice', `${REQUEST}\n${fenced(REQUEST)}`],
    ['written sloppily', "{verdict: 'request_changes', // it's {wrong\n findings: [],}"],
    ['with null for what it leaves out', '{"verdict": "request_changes", "findings": null}'],
  ])('is found %s', (_, text) => {
    expect(parseStructured(text, review)).toEqual({
      ok: true,
      value: { verdict: 'request_changes', findings: [] },
    });
  });

  it('keeps any text inside its strings, fences and tags included', () => {
    const piece = fc.constantFrom(
      '```',
      '<think>',
      '</think>',
      '\n',
      '"',
      "'",
      '\\',
      '{',
      '}',
      '//',
      '...',
      APPROVE,
    );
    fc.assert(
      fc.property(fc.array(piece), fc.boolean(), (pieces, inFence) => {
        const value = { verdict: 'request_changes', findings: [{ message: pieces.join('') }] };
        const json = JSON.stringify(value, null, 2);

        expect(parseStructured(inFence ? fenced(json) : json, review)).toEqual({ ok: true, value });
      }),
    );
  });

  it('is never finished from a fragment, even after a whole example', () => {
    const whole = '{"verdict": "approve", "findings": [{"message": "a } b"}, {"message": "c"}]}';

    for (let end = 2; end < whole.length; end++) {
      expect(parseStructured(whole.slice(0, end), review)).toEqual(failed('incomplete'));
      expect(parseStructured(`Like ${APPROVE}: ${whole.slice(0, end)}`, review).ok).toBe(false);
    }
  });

  it.each([
    ['an example before the answer', `I could say ${APPROVE}, but:\n${fenced(REQUEST)}`],
    ['an example after the answer', `${REQUEST}\nOnce mended: ${APPROVE}`],
    ['an example beside an invalid answer', `Not ${APPROVE} but {"verdict": "reject"}`],
    ['an example beside a wrapped answer', `Not ${APPROVE} but {"review": ${REQUEST}}`],
    ['a quoted tag between two answers', `${REQUEST} The file says "</think>" ${APPROVE}`],
    ['the format repeated', '{"verdict": "approve" | "request_changes"}'],
    ['an ellipsis', '{"verdict": "approve", "findings": [...]}'],
    ['an unclosed list', '{"verdict": "approve", "findings": [}'],
    ['a missing value', '{"verdict": "approve", "findings": }'],
    ['reasoning that never ends', `<think>${APPROVE}`],
    ['no JSON', 'Looks good.'],
  ])('is in doubt with %s', (_, text) => {
    expect(parseStructured(text, review).ok).toBe(false);
  });

  it('tells the model which field is wrong', () => {
    const text = '{"verdict": "approve", "findings": [{"path": "a"}]}';

    expect(parseStructured(text, review)).toEqual(failed('findings[0].message'));
  });

  it.each(['{', '{"a":', '{a:1}', '{"a":[', '<think>', 'x<think>', '</think>', '{ ', '{/*', "{'", '```'])(
    'is refused, without stalling, when it is a megabyte of %j',
    (unit) => {
      expect(parseStructured(unit.repeat(1e6 / unit.length), review).ok).toBe(false);
    },
  );

  it('gives up on a repair that would take minutes', () => {
    expect(parseStructured(`{"findings": [${'"a" a '.repeat(100_000)}]}`, review)).toEqual(
      failed('malformed'),
    );
  });
});

describe('tool arguments', () => {
  const read = z.object({ path: z.string(), limit: z.number().optional() });
  const list = z.object({ path: z.string().optional() });

  it('are read, with null standing for an optional one', () => {
    expect(parseToolArguments('{"path": "a", "limit": null}', read)).toEqual({
      ok: true,
      value: { path: 'a' },
    });
  });

  it.each(['{"path": "a"', "{path: 'a'}", 'null', '[]', '"a"', '{}{}'])('are refused as %j', (text) => {
    expect(parseToolArguments(text, list)).toEqual(failed('one complete JSON object'));
  });

  it('may be empty only when none is required', () => {
    expect(parseToolArguments(' ', list)).toEqual({ ok: true, value: {} });
    expect(parseToolArguments('', read)).toEqual(failed('path'));
  });
});
