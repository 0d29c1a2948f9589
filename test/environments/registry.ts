import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { pack } from 'tar-stream';

export const TOKEN = 'registry-token-5c1e';
const ACCEPTED = [`Bearer ${TOKEN}`, `Basic ${Buffer.from(`__token__:${TOKEN}`).toString('base64')}`];

export type Page = { type: string; body: string | Uint8Array };

/** A private npm registry and Python index on loopback, which answers only to its token. */
export async function startRegistry(upstream?: (path: string, accept?: string) => Promise<Page | undefined>) {
  const pages = new Map<string, Page>();
  const releases = new Map<string, object>();
  const requests: string[] = [];
  const server = createServer(async ({ url = '', headers }, response) => {
    requests.push(url);
    const page = pages.get(url) ?? (await upstream?.(url, headers.accept));
    if (!ACCEPTED.includes(headers.authorization ?? '')) response.writeHead(401).end(headers.authorization);
    else response.writeHead(page ? 200 : 404, { 'content-type': page?.type ?? 'text/plain' }).end(page?.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function list(name: string, file: string, body: Uint8Array): void {
    pages.set(`/files/${file}`, { type: 'application/octet-stream', body });
    pages.set(`/simple/${name}/`, { type: 'text/html', body: `<a href="../../files/${file}">${file}</a>` });
  }

  return {
    url,
    requests,
    list,
    settings: {
      MUSTER_NPM_REGISTRY: `${url}/npm`,
      MUSTER_NPM_TOKEN: TOKEN,
      MUSTER_PYPI_INDEX: `${url}/simple`,
      MUSTER_PYPI_TOKEN: TOKEN,
    },
    close: () => server.close().closeAllConnections(),

    /** Version 1.0.0 unless `fields` gives another. It becomes the latest, with its tarball in an unusual place, as some registries have it. */
    async publish(name: string, files: Record<string, string>, fields: object = {}) {
      const manifest = { name, version: '1.0.0', ...fields };
      const archive = pack();
      for (const [path, text] of Object.entries({ ...files, 'package.json': JSON.stringify(manifest) }))
        archive.entry({ name: `package/${path}` }, text);
      archive.finalize();
      const chunks: Buffer[] = [];
      for await (const chunk of archive) chunks.push(chunk as Buffer);
      const body = gzipSync(Buffer.concat(chunks));

      const integrity = `sha512-${createHash('sha512').update(body).digest('base64')}`;
      const { version } = manifest;
      const path = `/download/${name}${version === '1.0.0' ? '' : `@${version}`}`;
      const versions = {
        ...releases.get(name),
        [version]: { ...manifest, dist: { tarball: url + path, integrity } },
      };
      releases.set(name, versions);
      const described = { name, 'dist-tags': { latest: version }, versions };
      pages.set(path, { type: 'application/octet-stream', body });
      pages.set(`/npm/${name.replace('/', '%2f')}`, {
        type: 'application/json',
        body: JSON.stringify(described),
      });
    },

    publishWheel(name: string, files: Record<string, string>, requires: string[] = []) {
      const needs = requires.map((each) => `Requires-Dist: ${each}\n`).join('');
      const all = {
        ...files,
        [`${name}-1.0.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n${needs}`,
        [`${name}-1.0.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${name}-1.0.dist-info/RECORD`]: '',
      };
      const entries = Object.entries(all).map(([path, text]) => [path, Buffer.from(text)]);
      list(name, `${name}-1.0-py3-none-any.whl`, zipSync(Object.fromEntries(entries)));
    },

    publishSdist: (name: string) => list(name, `${name}-1.0.tar.gz`, gzipSync('')),
  };
}
