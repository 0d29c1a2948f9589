/** Holds the manual to the product: whatever a page links to or names must exist. */
import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import type { Host } from '../../clients/cli/host.js';
import { createProgram } from '../../clients/cli/program.js';
import { MODEL_SETTING_NAMES } from '../../shared/models/settings.js';
import { readManual, readPage, wordsUnder, type Page } from './pages.js';

const PRODUCT = ['bin', 'clients', 'functions', 'lib', 'local', 'shared'];
const FOLDERS = [...PRODUCT, '.ci', 'bench', 'examples', 'scripts', 'test'];
const SOURCE_PATH = new RegExp(`(?<![\\w/.~-])(?:${[...FOLDERS, 'docs'].join('|')})/[\\w./-]*(?=\\s|$)`, 'g');

/** What an example makes up, or another program owns. */
const FOREIGN = new Set(['shared/agents/definitions/surveyor.md', 'test/a.test.js', '--test-force-exit']);

const pages = readManual();
const program = createProgram({} as Host, () => {});
const productWords = new Set([...wordsUnder(PRODUCT), ...MODEL_SETTING_NAMES]);
const words = new Set([...productWords, ...wordsUnder(FOLDERS.filter((name) => !PRODUCT.includes(name)))]);
const { scripts } = JSON.parse(readFileSync('package.json', 'utf8')) as { scripts: object };

const matchesIn = ({ spans, shell }: Page, pattern: RegExp): string[] =>
  [...spans, ...shell].flatMap((text) => text.match(pattern) ?? []);

function isBrokenLink(page: Page, link: string): boolean {
  const [file, anchor] = link.split('#');
  const path = file ? posix.join(posix.dirname(page.path), file) : page.path;
  const target = pages.find((other) => other.path === path);
  return !existsSync(path) || (anchor !== undefined && !target?.anchors.includes(anchor));
}

function isUnknownCommand(line: string): boolean {
  let command: Command | undefined = program;
  const [own = ''] = line.replace(/"[^"]*"|'[^']*'/g, 'TEXT').split(/ (?:[|#>&]|-- )/);
  for (const word of own.split(/[\s[\]()|]+/).slice(1)) {
    if (word.startsWith('--')) {
      if (word !== '--help' && !command.options.some(({ long }) => long === word.split('=')[0])) return true;
    } else if (command.commands.length > 0 && /^[a-z]/.test(word)) {
      command = command.commands.find((next) => next.name() === word);
      if (!command) return true;
    }
  }
  return false;
}

function isUnknownSetting(name: string): boolean {
  // A reader names the secrets of MCP servers and integrations, and `MUSTER_NPM_*` stands for several.
  if (/^(MCP|INTEGRATION)_|_$/.test(name)) return false;
  return /^(MUSTER|MODEL)_|_(API_KEY|URL|HOST|ENDPOINT|MODEL|MODE)$/.test(name) && !productWords.has(name);
}

/** A name in capitals stands for any, and a table of tests may leave out their folder. */
function isUnknownPath(path: string): boolean {
  return !/[A-Z]{4}/.test(path) && !existsSync(path) && !existsSync(`test/${path}`);
}

function faultsIn(page: Page): string[] {
  return [
    ...page.links.filter((link) => isBrokenLink(page, link)),
    ...matchesIn(page, /(?<![\w./-]|--[\w-]+ )muster .*/g).filter(isUnknownCommand),
    ...page.spans.flatMap((span) => /^--[\w-]+/.exec(span) ?? []).filter((flag) => !words.has(flag)),
    ...matchesIn(page, /(?<=\bnpm run )[a-z][\w:-]*/g).filter((name) => !(name in scripts)),
    ...matchesIn(page, /\b[A-Z]+_[A-Z_]+\b/g).filter(isUnknownSetting),
    ...matchesIn(page, SOURCE_PATH).filter(isUnknownPath),
    // Fields, tools, methods and props.
    ...page.spans.filter((span) => /^[a-z]+(_[a-z]+|[A-Z][a-z]+)+$/.test(span) && !words.has(span)),
  ].filter((fault) => !FOREIGN.has(fault));
}

describe('the manual', () => {
  it('links to and names only what exists', () => {
    expect(pages.flatMap((page) => faultsIn(page).map((fault) => `${page.path}: ${fault}`))).toEqual([]);
  });

  it('has every page in the README', () => {
    const { links } = readPage('README.md');

    expect(pages.map(({ path }) => path).filter((path) => ![...links, 'README.md'].includes(path))).toEqual(
      [],
    );
  });

  it.each([
    '[a page](docs/absent.md)',
    '[a heading](docs/cli.md#absent)',
    '`muster absent`',
    '`muster keys absent`',
    '```sh\nmuster list \\\n  --follow\n```',
    '`--absent-flag N`',
    '`npm run absent`',
    '`MUSTER_ABSENT=1`',
    '`shared/absent.ts`',
    '`absent_field`',
  ])('would be faulted for %j', (markdown) => {
    expect(faultsIn(readPage('README.md', markdown))).toHaveLength(1);
  });
});
