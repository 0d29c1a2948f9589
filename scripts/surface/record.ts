/** The recorded surface: a file for each part, with a line for each entry. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { breaksBetween } from './compare.js';
import type { Surface } from './shape.js';

export type Parts = Readonly<Record<string, Surface>>;
export type Action = 'check' | 'record' | 'record-breaks';

export interface Outcome {
  readonly ok: boolean;
  readonly report: string;
}

const NOTHING: Surface = { entries: {} };

function textOf({ entries, definitions = {} }: Surface): string {
  const lines = (all: object): string =>
    Object.entries(all)
      .map(([name, shape]) => `\n    ${JSON.stringify(name)}: ${JSON.stringify(shape)}`)
      .sort()
      .join(',');
  return `{\n  "entries": {${lines(entries)}\n  },\n  "definitions": {${lines(definitions)}\n  }\n}\n`;
}

function readParts(folder: string): Parts {
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('.json')) : [];
  const read = (file: string): Surface => JSON.parse(readFileSync(join(folder, file), 'utf8')) as Surface;
  return Object.fromEntries(files.map((file) => [basename(file, '.json'), read(file)]));
}

function changedIn(recorded: Surface, current: Surface): string[] {
  const [was, now] = [recorded, current].map((one) => ({ ...one.entries, ...one.definitions }));
  return Object.keys({ ...was, ...now }).filter((name) => !isDeepStrictEqual(was?.[name], now?.[name]));
}

/** Compares the parts with those in the folder. Only `record-breaks` ever writes a break there. */
export function reconcile(folder: string, given: Parts, action: Action): Outcome {
  const recorded = readParts(folder);
  const texts = Object.entries(given).map(([part, surface]) => [part, textOf(surface)] as const);
  const current: Parts = Object.fromEntries(texts.map(([part, text]) => [part, JSON.parse(text) as Surface]));
  const list = (find: (was: Surface, now: Surface) => string[]): string =>
    Object.keys({ ...recorded, ...current })
      .flatMap((part) =>
        find(recorded[part] ?? NOTHING, current[part] ?? NOTHING).map((line) => `\n  ${part}: ${line}`),
      )
      .join('');

  const breaks = list(breaksBetween);
  if (breaks && action !== 'record-breaks') {
    const remedy = 'Undo them. If they are meant, see docs/compatibility.md.';
    return { ok: false, report: `These changes would break users:${breaks}\n${remedy}` };
  }
  const changes = list(changedIn);
  if (!changes) return { ok: true, report: 'The public surface is as recorded.' };
  if (action === 'check') {
    const remedy = 'To record them, run: npm run record:surface';
    return {
      ok: false,
      report: `These changes break nothing, but are not yet recorded:${changes}\n${remedy}`,
    };
  }
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [part, text] of texts) writeFileSync(join(folder, `${part}.json`), text);
  if (breaks) return { ok: true, report: `Recorded these breaks. Name each in CHANGELOG.md:${breaks}` };
  const isFirst = Object.keys(recorded).length === 0;
  return {
    ok: true,
    report: isFirst ? 'Recorded the whole surface, as there was no record.' : `Recorded:${changes}`,
  };
}
