/** The readers that are slow to load: the compiler, the CDK, and every schema. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { breaksBetween } from '../../scripts/surface/compare.js';
import { surfaceOfTemplate } from '../../scripts/surface/resources.js';
import { settingSurface } from '../../scripts/surface/schemas.js';
import type { Surface } from '../../scripts/surface/shape.js';
import { typeSurface } from '../../scripts/surface/types.js';
import { settingsSchema } from '../../shared/settings.js';

describe('a module', () => {
  const SOURCE = `
    export interface Ask { goal: string; size?: number | 'auto' }
    export interface Task { id: string; status: 'done' | 'failed'; parent?: Task }
    export interface Context { name: string }
    export interface Plugin<T> { run(context: Context): T }
    export declare class Client { private secret: string; create(ask: Ask, wait?: boolean): Promise<Task> }
    export declare function define<T>(plugin: Plugin<T>): Plugin<T>;
    export declare const VERSION: string;`;
  const BREAKS = [
    ['VERSION was removed', 'export declare const VERSION', 'const VERSION'],
    ['type Context was removed', 'export interface Context', 'interface Context'],
    ['Client was removed', 'export declare class Client', 'export type { Client }; declare class Client'],
    ['Client.create was removed', ' create(', ' protected create('],
    ['Ask.size was removed', "size?: number | 'auto'", ''],
    ['Ask.size is now required', 'size?', 'size'],
    ['Ask.size can no longer be "auto"', " | 'auto'", ''],
    ['Client.create().argument 2 is now required', 'wait?', 'wait'],
    ['Task.status can no longer be "failed"', " | 'failed'", ''],
    ['Task.id may now be absent', 'id:', 'id?:'],
    ['Task.id can now be null', 'id: string', 'id: string | null'],
    ['Plugin.stop is now required', '{ run(', '{ stop(): void; run('],
    ['Context.name may now be absent', 'name:', 'name?:'],
  ] as const;
  const ADDITIONS = [
    ['an optional input', 'goal: string;', 'goal: string; tag?: string;'],
    ['a field of a result', 'id: string;', 'id: string; tag: string;'],
    ['a field that a callback is given', 'name: string', 'name: string; tag: string'],
    ['a method, in place of a private field', 'private secret: string', 'list(): Task[]'],
  ] as const;

  const folder = mkdtempSync(join(tmpdir(), 'muster-types-'));
  let surfaces: Record<string, Surface>;
  beforeAll(() => {
    const modules = [['was', '', ''], ...BREAKS, ...ADDITIONS].map(([name, from, to], index) => {
      expect(SOURCE).toContain(from);
      writeFileSync(join(folder, `${index}.ts`), SOURCE.replace(from!, to!));
      return [name, join(folder, `${index}.ts`)];
    });
    surfaces = typeSurface(Object.fromEntries(modules));
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  it.each(BREAKS)('breaks when %s', (sentence) => {
    expect(breaksBetween(surfaces.was!, surfaces[sentence]!)).toContainEqual(
      expect.stringContaining(sentence.replace(/^Plugin/, '')),
    );
  });

  it.each(ADDITIONS)('may gain %s', (name) => {
    expect(surfaces[name]).not.toEqual(surfaces.was);
    expect(breaksBetween(surfaces.was!, surfaces[name]!)).toEqual([]);
  });
});

describe('the settings', () => {
  it.each([
    ['MUSTER_RATE_LIMIT was removed', settingsSchema.omit({ MUSTER_RATE_LIMIT: true })],
    ['environment.MUSTER_REGION is now required', settingsSchema.extend({ MUSTER_REGION: z.string() })],
    [
      'LOCAL_MODE has the default true, where it had false',
      settingsSchema.extend({ LOCAL_MODE: z.stringbool().default(true) }),
    ],
  ])('break when %s', (sentence, now) => {
    expect(breaksBetween(settingSurface([settingsSchema]), settingSurface([now]))).toEqual([sentence]);
  });
});

describe('a stack', () => {
  const aStack = (id: string, key: string) =>
    surfaceOfTemplate({
      Resources: {
        [id]: { Type: 'AWS::DynamoDB::Table', Properties: { KeySchema: [key] } },
        [`${id}Function`]: { Type: 'AWS::Lambda::Function' },
      },
    });

  it('breaks when a table would be replaced, but not when a function would', () => {
    expect(breaksBetween(aStack('Old', 'pk'), aStack('New', 'pk'))).toEqual([
      'AWS::DynamoDB::Table Old was removed',
    ]);
    expect(breaksBetween(aStack('Old', 'pk'), aStack('Old', 'id'))).toEqual([
      'AWS::DynamoDB::Table Old.KeySchema can no longer be ["pk"]',
    ]);
  });
});
