import { readdirSync, readFileSync } from 'node:fs';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

export interface Page {
  readonly path: string;
  readonly links: readonly string[];
  readonly anchors: readonly string[];
  /** What stands between backticks. */
  readonly spans: readonly string[];
  /** The lines of its shell examples. */
  readonly shell: readonly string[];
}

function flatten(node: Nodes): Nodes[] {
  return [node, ...('children' in node ? node.children.flatMap(flatten) : [])];
}

/** As GitHub makes it. */
function anchorOf(heading: Nodes): string {
  const text = flatten(heading).map((node) => ('value' in node ? node.value : ''));
  return text
    .join('')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');
}

export function readPage(path: string, markdown = readFileSync(path, 'utf8')): Page {
  const nodes = flatten(
    fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }),
  );
  return {
    path,
    links: nodes.flatMap((node) => ('url' in node && !/^[a-z]+:/.test(node.url) ? node.url : [])),
    anchors: nodes.filter(({ type }) => type === 'heading').map(anchorOf),
    spans: nodes.flatMap((node) => (node.type === 'inlineCode' ? node.value : [])),
    shell: nodes.flatMap((node) =>
      node.type === 'code' && node.lang === 'sh'
        ? node.value.replaceAll('\\\n', ' ').replace(/ # .*/g, '').split('\n')
        : [],
    ),
  };
}

export function readManual(): Page[] {
  return [...readdirSync('.'), ...readdirSync('docs').map((name) => `docs/${name}`)]
    .filter((path) => path.endsWith('.md'))
    .map((path) => readPage(path));
}

/** A script declares its flags to `parseArgs`, without their dashes. */
function wordsIn(text: string): string[] {
  const declared = text.match(/[\w-]+(?='?: \{ type: '(string|boolean)')/g) ?? [];
  return [
    ...(text.match(/\w+/g) ?? []),
    ...(text.match(/--[\w-]+/g) ?? []),
    ...declared.map((name) => `--${name}`),
  ];
}

/** Every word in the files under these folders. */
export function wordsUnder(folders: readonly string[]): Set<string> {
  const texts = folders.flatMap((folder): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (entry.name === 'node_modules' || path === 'test/docs') return [];
      if (entry.isDirectory()) return [...wordsUnder([path])].join(' ');
      return /\.(md|json|png|gz|db)$/.test(path) ? [] : readFileSync(path, 'utf8');
    }),
  );
  return new Set(texts.flatMap(wordsIn));
}
