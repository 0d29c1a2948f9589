/** Shows the npm registries to a package manager under one made-up name. */
import { tableOf } from '../json.js';
import type { Answer, Mirror } from './gateway.js';
import type { Registries, Registry } from './registries.js';
import { askRegistry, bytesOf, textOf, type Asking } from './upstream.js';

export const NPM_MIRROR = 'http://npm.muster.invalid/';

const NAME = String.raw`(?:@[\w~-][\w.~-]*(?:/|%2[fF]))?[\w~-][\w.~-]*`;
const TARBALL = String.raw`(?:@[\w.~-]+/)?[\w.~+-]+\.tgz`;
/** Nothing else is asked of the registry, so its token opens no other page. */
const PATH = new RegExp(`^/(${NAME})(?:/-/(${TARBALL}))?$`);
const LOCKED_URL = new RegExp(String.raw`https?://[^\s"']{0,500}?/(${NAME})/-/(${TARBALL})`, 'g');

const plain = (name: string): string => name.replace(/%2f/i, '/');
const tarballPath = (name: string, file: string): string => `${plain(name)}/-/${file.replace(/^.*\//, '')}`;

export class NpmMirror implements Mirror {
  readonly host = new URL(NPM_MIRROR).host;
  readonly #registries: Registries;
  /** The real address of each tarball, by its path here. */
  readonly #tarballs = new Map<string, string>();

  constructor(registries: Registries) {
    this.#registries = registries;
  }

  async answer(path: string, asking: Asking): Promise<Answer | undefined> {
    const [, name, file] = PATH.exec(path.replace(/^\/%40/, '/@')) ?? [];
    if (name === undefined) return undefined;
    if (file === undefined) return this.#describe(plain(name), asking);

    const usual = tarballPath(name, file);
    const download = () =>
      askRegistry(this.#registryOf(plain(name)), this.#tarballs.get(usual) ?? usual, asking);
    // Not every registry keeps tarballs in the usual place.
    const response =
      (await download()) ?? ((await this.#describe(plain(name), asking)) && (await download()));
    return response ? { type: 'application/octet-stream', body: bytesOf(response, asking) } : undefined;
  }

  #registryOf(name: string): Registry {
    return this.#registries.npmScopes.get(name.replace(/\/.*/, '')) ?? this.#registries.npm;
  }

  async #describe(name: string, asking: Asking): Promise<Answer | undefined> {
    const response = await askRegistry(this.#registryOf(name), name.replace('/', '%2f'), asking);
    if (!response) return undefined;
    const described = tableOf(JSON.parse(await textOf(response, asking)));
    for (const [version, release] of Object.entries(tableOf(described.versions))) {
      const dist = tableOf(tableOf(release).dist);
      const path = tarballPath(name, `${name}-${version}.tgz`);
      if (typeof dist.tarball === 'string') this.#tarballs.set(path, dist.tarball);
      Object.assign(dist, { tarball: NPM_MIRROR + path });
    }
    return { type: 'application/json', body: JSON.stringify(described) };
  }
}

/** Points each tarball of a lockfile at the mirror, whichever host it named. */
export function toMirror(lockfile: string): string {
  return lockfile.replace(
    LOCKED_URL,
    (_, name: string, file: string) => NPM_MIRROR + tarballPath(name, file),
  );
}

/** Gives old entries their old addresses, and new ones the public registry's, which managers read as "yours". */
export function fromMirror(lockfile: string, original: string, publicUrl: string): string {
  const known = new Map([...original.matchAll(LOCKED_URL)].map(([url]) => [toMirror(url), url]));
  return lockfile.replace(LOCKED_URL, (url) => known.get(url) ?? url.replace(NPM_MIRROR, publicUrl));
}
