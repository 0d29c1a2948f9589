/** Shows a Python index to pip and uv under a made-up name. It hands out wheels only: building an sdist runs it. */
import { derivedId } from '../hash.js';
import type { Answer, Mirror } from './gateway.js';
import { PUBLIC_PYPI, type Registry } from './registries.js';
import { askRegistry, bytesOf, textOf, type Asking } from './upstream.js';

const ORIGIN = 'http://pypi.muster.invalid';
export const PYPI_MIRROR = `${ORIGIN}/simple`;

const PAGE = /^\/simple\/([a-z0-9][\w.-]*)\/?$/i;
const WHEEL = /^(\/files\/\w+\/[^/]+\.whl)(\.metadata)?$/;
/** A link in either form of the index, JSON or HTML. */
const LINK = /("url"\s*:\s*"|href=["'])([^"'#]+)/g;
/** Mirrors keep PyPI's own layout. */
const PUBLIC_FILE = /\/[0-9a-f]{2}\/[0-9a-f]{2}\/[0-9a-f]{60}\/[^/]+$/;
const LOCKED_INDEX = /(?<=\b(?:registry|index) = ")[^"]+/g;

export class PypiMirror implements Mirror {
  readonly host = new URL(ORIGIN).host;
  readonly #registry: Registry;
  /** The real address of each file that the index has listed, by its path here. */
  readonly #files = new Map<string, URL>();

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  async answer(path: string, asking: Asking): Promise<Answer | undefined> {
    const [, name] = PAGE.exec(path) ?? [];
    if (name !== undefined) return this.#list(name, asking);

    const [, wheel = '', suffix = ''] = WHEEL.exec(path.replace(/%2B/gi, '+')) ?? [];
    const url = this.#files.get(wheel);
    const response =
      url && (await askRegistry(this.#registry, url.origin + url.pathname + suffix + url.search, asking));
    return response ? { type: 'application/octet-stream', body: bytesOf(response, asking) } : undefined;
  }

  /** Points a uv.lock at the mirror, whichever index it named. */
  static toMirror(lockfile: string): string {
    return lockfile.replace(LOCKED_INDEX, PYPI_MIRROR);
  }

  /** Gives old files their old addresses, and new ones PyPI's, unless they are private. */
  fromMirror(lockfile: string, original: string): string {
    const fileOf = (url: string): string => url.slice(url.lastIndexOf('/'));
    const known = new Map(
      [...original.matchAll(/url = "([^"]+)/g)].map(([, url = '']) => [fileOf(url), url]),
    );
    const publicUrlOf = (url: string): string => {
      const real = this.#files.get(url.slice(ORIGIN.length).replace(/%2B/gi, '+'));
      if (!real) return url;
      const [path] = PUBLIC_FILE.exec(real.pathname) ?? [];
      return path ? `https://files.pythonhosted.org/packages${path}` : real.origin + real.pathname;
    };
    return lockfile
      .replace(LOCKED_INDEX, original.match(LOCKED_INDEX)?.[0] ?? PUBLIC_PYPI)
      .replace(/(?<=url = ")[^"]+/g, (url) => known.get(fileOf(url)) ?? publicUrlOf(url));
  }

  async #list(name: string, asking: Asking): Promise<Answer | undefined> {
    const response = await askRegistry(this.#registry, `${name}/`, asking);
    if (!response) return undefined;
    const body = (await textOf(response, asking)).replace(LINK, (_, lead: string, link: string) => {
      const real = new URL(link.replaceAll('&amp;', '&').replaceAll('\\/', '/'), response.url);
      const file = real.pathname.slice(real.pathname.lastIndexOf('/')).replace(/%2B/gi, '+');
      const path = `/files/${derivedId(real.pathname)}${file}`;
      this.#files.set(path, real);
      return lead + ORIGIN + path;
    });
    return { type: response.headers.get('content-type') ?? 'text/html', body };
  }
}
