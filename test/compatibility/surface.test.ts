import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { commandSurface } from '../../scripts/surface/commands.js';
import { breaksBetween } from '../../scripts/surface/compare.js';
import { httpSurface } from '../../scripts/surface/http.js';
import { reconcile } from '../../scripts/surface/record.js';
import { surfaceOfSchemas, type Flow, type Surface } from '../../scripts/surface/shape.js';
import { openApiDocument } from '../../shared/api/openapi.js';
import { ROUTES } from '../../shared/api/routes/index.js';
import { aFolder } from './support/files.js';

describe('the HTTP API', () => {
  const text = JSON.stringify(openApiDocument(ROUTES, { signedUrls: true, metrics: true }));

  function breaksAfter(change: (paths: any, schemas: any) => unknown): string[] {
    const document = JSON.parse(text);
    change(document.paths, document.components.schemas);
    return breaksBetween(httpSurface(JSON.parse(text)), httpSurface(document));
  }

  it.each<[string, (paths: any, schemas: any) => unknown]>([
    ['POST /tasks/{task_id}/pause request was removed', (paths) => delete paths['/tasks/{task_id}/pause']],
    ['Task.goal was removed', (_, { Task }) => delete Task.properties.goal],
    ['TaskRequest.paused was removed', (_, { TaskRequest }) => delete TaskRequest.properties.paused],
    ['TaskRequest.goal is now required', (_, { TaskRequest }) => (TaskRequest.required = ['goal'])],
    ['Task.goal may now be absent', (_, { Task }) => (Task.required = [])],
    ['Task.goal can now be null', (_, { Task }) => (Task.properties.goal.type = ['string', 'null'])],
    [
      'POST /tasks request.role can no longer be "operator"',
      (paths) => (paths['/tasks'].post['x-role'] = 'admin'),
    ],
    ['POST /tasks response.202 was removed', (paths) => delete paths['/tasks'].post.responses[202]],
    [
      'GET /tasks request.query owner is now required',
      (paths) =>
        paths['/tasks'].get.parameters.push({ name: 'owner', in: 'query', required: true, schema: {} }),
    ],
  ])('breaks when %s', (sentence, change) => {
    expect(breaksAfter(change)).toContain(sentence);
  });

  it('may gain a route, an optional input, a field and a status, and be reworded', () => {
    const breaks = breaksAfter((paths, { Task, TaskRequest }) => {
      paths['/jobs'] = paths['/tasks'];
      TaskRequest.properties.colour = { type: 'string' };
      Task.properties.colour = { type: 'string' };
      Task.required.push('colour');
      Task.properties.status.enum.push('dozing');
      Task.properties.goal.description = 'Other words.';
    });

    expect(breaks).toEqual([]);
  });
});

describe('a schema', () => {
  const breaks = (flow: Flow, was: z.ZodType, now: z.ZodType) =>
    breaksBetween(surfaceOfSchemas([['x', flow, was]]), surfaceOfSchemas([['x', flow, now]]));
  const tree = (leaf: z.ZodType) => {
    const node: z.ZodType = z.object({ leaf, children: z.array(z.lazy(() => node)) });
    return z.object({ node });
  };
  const tagged = (kind: string, more = {}) => z.object({ kind: z.literal(kind), ...more });

  it.each<[string, z.ZodType, z.ZodType]>([
    ['x can no longer be "b"', z.enum(['a', 'b']), z.enum(['a'])],
    ['x can no longer be string', z.string(), z.enum(['a'])],
    ['x can no longer be number', z.number(), z.int()],
    ['x can no longer be null', z.string().nullable(), z.string()],
    ['x can no longer be anything', z.unknown(), z.string()],
    [
      'x[] has a stricter maxLength: 5, where it had 9',
      z.array(z.string().max(9)),
      z.array(z.string().max(5)),
    ],
    [
      'x.* has a stricter minimum: 1',
      z.record(z.string(), z.number()),
      z.record(z.string(), z.number().min(1)),
    ],
    ['x has a stricter pattern', z.string(), z.string().regex(/a/)],
    ['x no longer takes unknown fields', z.object({}), z.strictObject({})],
    ['.leaf can no longer be number', tree(z.union([z.string(), z.number()])), tree(z.string())],
    ['x.kind can no longer be "b"', z.union([tagged('a'), tagged('b')]), z.union([tagged('a'), tagged('c')])],
    [
      'x.n is now required',
      z.union([tagged('a'), tagged('b')]),
      z.union([tagged('a'), tagged('b', { n: z.int() })]),
    ],
  ])('that users write is narrowed when %s', (sentence, was, now) => {
    expect(breaks('in', was, now)).toEqual([expect.stringContaining(sentence)]);
  });

  it.each<[z.ZodType, z.ZodType]>([
    [z.enum(['a']), z.string()],
    [z.int().max(5), z.number().max(9)],
    [z.string(), z.union([z.string(), z.array(z.string())])],
    [z.object({ a: z.string() }), z.object({ a: z.string().optional() })],
    [tree(z.string()), tree(z.string().nullable())],
  ])('that users write may be widened (%#)', (was, now) => {
    expect(breaks('in', was, now)).toEqual([]);
  });

  it('keeps its default, even one that is parsed from text', () => {
    expect(breaks('in', z.stringbool().default(false), z.stringbool().default(true))).toEqual([
      'x has the default true, where it had false',
    ]);
  });
});

describe('a command', () => {
  function surfaceOf(usage: string, ...options: Option[]): Surface {
    const program = new Command('muster');
    const command = program.command(usage);
    for (const option of options) command.addOption(option);
    return commandSurface(program);
  }
  const out = (flags = '-o, --out <file>') => new Option(flags).default('a.zip');
  const was = surfaceOf('run [goal]', out());

  it.each([
    ['muster run was removed', surfaceOf('start [goal]', out())],
    ['muster run.--out was removed', surfaceOf('run [goal]')],
    ['muster run.-o was removed', surfaceOf('run [goal]', out('--out <file>'))],
    ['muster run.argument 1 is now required', surfaceOf('run <goal>', out())],
    ['muster run.--out is now required', surfaceOf('run [goal]', out().makeOptionMandatory())],
    ['muster run.--out can no longer be string', surfaceOf('run [goal]', out('-o, --out'))],
    [
      'muster run.--out has the default "b.zip", where it had "a.zip"',
      surfaceOf('run [goal]', out().default('b.zip')),
    ],
  ])('breaks when %s', (sentence, now) => {
    expect(breaksBetween(was, now)).toContain(sentence);
  });

  it('may gain a flag, and take more arguments', () => {
    expect(breaksBetween(was, surfaceOf('run [words...]', out(), new Option('--quiet')))).toEqual([]);
  });
});

describe('the record', () => {
  const parts = (...names: string[]) => ({
    settings: { entries: Object.fromEntries(names.map((name) => [name, { flow: 'in' as const }])) },
  });
  function aRecord() {
    const folder = aFolder();
    reconcile(folder, parts('A', 'B'), 'record');
    const contents = () => readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
    return { folder, contents, before: contents() };
  }

  it('asks for an addition to be recorded, and then passes', () => {
    const { folder, contents, before } = aRecord();
    const grown = parts('A', 'B', 'C');

    expect(reconcile(folder, grown, 'check')).toEqual({
      ok: false,
      report: expect.stringMatching(/settings: C\n.*npm run record:surface/),
    });
    expect(contents()).toEqual(before);
    expect(reconcile(folder, grown, 'record').ok).toBe(true);
    expect(reconcile(folder, grown, 'check').ok).toBe(true);
  });

  it.each(['check', 'record'] as const)('names a break and writes nothing, when told to %s', (action) => {
    const { folder, contents, before } = aRecord();

    for (const broken of [parts('A', 'C'), {}]) {
      const report = expect.stringContaining('settings: B was removed');
      expect(reconcile(folder, broken, action)).toEqual({ ok: false, report });
    }
    expect(contents()).toEqual(before);
  });

  it('takes a break only when told to, and names it', () => {
    const { folder } = aRecord();

    expect(reconcile(folder, parts('A'), 'record-breaks').report).toContain('settings: B was removed');
    expect(reconcile(folder, parts('A'), 'check').ok).toBe(true);
  });
});
