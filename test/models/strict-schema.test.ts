import { expect, it } from 'vitest';
import { z } from 'zod';
import { strictJsonSchema } from '../../shared/models/strict-schema.js';
import { parseStructured } from '../../shared/models/structured.js';
import { strictProblems } from './strict-rules.js';

const step = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('run'), retries: z.int().min(0).default(1) }),
  z.object({ kind: z.literal('wait'), note: z.string().max(9).nullish() }),
]);
const plan = z.object({ title: z.string().describe('A name.').optional(), steps: z.array(step).min(1) });

it('meets the strict rules where the plain schema does not', () => {
  expect(strictProblems(z.toJSONSchema(plan, { io: 'input' }))).toEqual(
    expect.arrayContaining(['$: "title" must be required', '$.steps[]: "oneOf" is not allowed']),
  );
  expect(strictProblems(strictJsonSchema(plan))).toEqual([]);
});

it('makes an optional field required and nullable', () => {
  expect(strictJsonSchema(plan)).toMatchObject({
    required: ['title', 'steps'],
    properties: { title: { description: 'A name.', anyOf: [{ type: 'string' }, { type: 'null' }] } },
  });
});

it('allows replies that the parser then reads by the original schema', () => {
  const reply =
    '{"title": null, "steps": [{"kind": "run", "retries": null}, {"kind": "wait", "note": null}]}';

  expect(parseStructured(reply, plan)).toEqual({
    ok: true,
    value: {
      steps: [
        { kind: 'run', retries: 1 },
        { kind: 'wait', note: null },
      ],
    },
  });
});

it.each([
  ['a map', z.object({ env: z.record(z.string(), z.string()) }), '$.env'],
  ['an untyped value', z.object({ data: z.unknown() }), '$.data'],
  ['a list at the root', z.array(z.string()), 'the root'],
])('refuses %s, and says where', (_, schema, place) => {
  expect(() => strictJsonSchema(schema)).toThrow(place);
});
