/** Where packages come from. Only the deployment and the machine have a say in it, never a project. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { MusterError } from '../errors.js';
import { plainTextOf } from '../text-file.js';
import { readIni } from '../checks/ini.js';
import type { InstallSettings, RegistrySetting } from './settings.js';

export interface Registry {
  /** Ends with a slash, and holds no password. */
  readonly url: string;
  readonly authorization: string | undefined;
}

export interface Registries {
  readonly npm: Registry;
  /** By scope, such as `@acme`. */
  readonly npmScopes: ReadonlyMap<string, Registry>;
  readonly pypi: Registry;
}

export const PUBLIC_NPM = 'https://registry.npmjs.org/';
export const PUBLIC_PYPI = 'https://pypi.org/simple';

const basic = (pair: string): string => `Basic ${Buffer.from(pair).toString('base64')}`;

function registryAt(address: string, authorization?: string): Registry {
  const url = URL.parse(address);
  if (!url) {
    // It is not quoted, since it may hold a password.
    const message =
      "A registry's address in this machine's .npmrc, pip.conf or environment is not a URL. Mend it, or set MUSTER_NPM_REGISTRY or MUSTER_PYPI_INDEX.";
    throw new MusterError('sandbox_unavailable', message);
  }
  const { origin, pathname, username, password } = url;
  // As in pip, a percent sign that begins no escape stands for itself.
  const inUrl = username ? basic(unescape(`${username}:${password}`)) : undefined;
  return { url: origin + pathname.replace(/\/?$/, '/'), authorization: authorization ?? inUrl };
}

function textOf(path: string): string {
  return existsSync(path) ? plainTextOf(readFileSync(path)) : '';
}

export function readNpmrc(text: string): Map<string, string> {
  const lines = [...text.matchAll(/^[ \t]*([^\s#;=]+)[ \t]*=(.*)/gm)];
  return new Map(lines.map(([, name = '', value = '']) => [name, value.trim().replace(/^"|"$/g, '')]));
}

function npmRegistries({ url, token }: RegistrySetting, env: NodeJS.ProcessEnv): Omit<Registries, 'pypi'> {
  if (url) return { npm: registryAt(url, token && `Bearer ${token}`), npmScopes: new Map() };

  const file =
    env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? join(env.HOME ?? homedir(), '.npmrc');
  const npmrc = readNpmrc(textOf(file).replace(/\$\{(\w+)\??\}/g, (_, name: string) => env[name] ?? ''));
  const withCredentials = (address: string): Registry => {
    const place = registryAt(address).url.replace(/^https?:/, '');
    const find = (name: string): string | undefined =>
      [...npmrc]
        .filter(
          ([key]) =>
            key.endsWith(`:${name}`) && place.startsWith(key.slice(0, -name.length - 1).replace(/\/?$/, '/')),
        )
        .sort(([a], [b]) => b.length - a.length)[0]?.[1];
    const [bearer, encoded] = [find('_authToken'), find('_auth')];
    return registryAt(address, bearer ? `Bearer ${bearer}` : encoded && `Basic ${encoded}`);
  };
  const scopes = [...npmrc].filter(([key]) => /^@.+:registry$/.test(key));
  return {
    npm: withCredentials(
      env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY ?? npmrc.get('registry') ?? PUBLIC_NPM,
    ),
    npmScopes: new Map(
      scopes.map(([key, address]) => [key.replace(':registry', ''), withCredentials(address)]),
    ),
  };
}

function pypiRegistry({ url, token }: RegistrySetting, env: NodeJS.ProcessEnv): Registry {
  if (url) return registryAt(url, token && basic(token.includes(':') ? token : `__token__:${token}`));

  const home = env.HOME ?? homedir();
  const files = [
    env.PIP_CONFIG_FILE ?? '',
    join(home, '.config/pip/pip.conf'),
    join(home, '.pip/pip.conf'),
    '/etc/pip.conf',
  ];
  const configured = files
    .map((file) => readIni(textOf(file)))
    .map((sections) => sections.get('install')?.index_url ?? sections.get('global')?.index_url);
  const addresses = [env.PIP_INDEX_URL, env.UV_DEFAULT_INDEX, env.UV_INDEX_URL, ...configured];
  return registryAt(addresses.find(Boolean) ?? PUBLIC_PYPI);
}

export function registriesOf({ npm, pypi }: InstallSettings, env = process.env): Registries {
  return { ...npmRegistries(npm, env), pypi: pypiRegistry(pypi, env) };
}
