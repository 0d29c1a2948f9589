import { disturbable } from './service.js';

export const WIKI_TOKEN = 'wiki-token-0123456789';

/** The service of `examples/adapter/wiki.mjs`, under `/wiki`. `POST` makes a page each time, as most services would. */
export function aWiki() {
  const pages = new Map<string, { title: string; markdown: string }>();
  const service = disturbable(({ method, path, headers, body }) => {
    if (headers.authorization !== `Bearer ${WIKI_TOKEN}`) return { status: 401, json: {} };
    const [, space, rest] = /^\/wiki\/spaces\/([^/]+)(.*)/.exec(path) ?? [];
    if (space !== 'team') return { status: 404, json: {} };
    if (rest === '') return { status: 200, json: { name: 'Team' } };
    if (method === 'GET') return { status: 200, json: [...pages].map(([id, { title }]) => ({ id, title })) };
    const id = method === 'PUT' ? rest!.split('/').at(-1)! : `page-${pages.size + 1}`;
    pages.set(id, body);
    return { status: 200, json: { id, url: `https://wiki.example/${id}` } };
  });
  return { ...service, pages };
}

export const wikiAt = (origin: string, token = 'INTEGRATION_WIKI', more: object = {}) => ({
  kind: 'wiki',
  url: `${origin}/wiki`,
  auth: { type: 'bearer', token },
  settings: { space: 'team' },
  ...more,
});
