/** Finds the install scripts of dependencies. It is the same for every package manager, and needs none. */
import { join, posix } from 'node:path';
import { inDependencyOrder } from '../checks/order.js';
import { dependenciesOf } from '../checks/workspaces.js';
import { parseJson, tableOf } from '../json.js';
import { readPlainFile, scan } from './tree.js';

export interface InstallScript {
  readonly name: string;
  readonly folder: string;
  readonly event: string;
  readonly text: string;
}

const INSTALLED_MANIFEST = /(^|\/)node_modules\/(@[^/]+\/)?[^/.][^/]*\/package\.json$/;
const MAX_MANIFEST_BYTES = 2 ** 20;

/** In the order in which to run them. */
export async function findInstallScripts(files: string): Promise<InstallScript[]> {
  const paths = await scan(files);
  const packages = [...paths.keys()]
    .filter((path) => INSTALLED_MANIFEST.test(path))
    .map((path) => {
      const text = readPlainFile(join(files, path), MAX_MANIFEST_BYTES)?.toString() ?? '';
      const manifest = tableOf(parseJson(text));
      const needs = dependenciesOf(manifest, ['dependencies', 'optionalDependencies']).map(([name]) => name);
      return { name: String(manifest.name), needs, folder: posix.dirname(path), manifest };
    });

  return inDependencyOrder(packages).flatMap(({ name, folder, manifest }) => {
    const isNative = paths.has(`${folder}/binding.gyp`) && manifest.gypfile !== false;
    const scripts = { ...(isNative && { install: 'node-gyp rebuild' }), ...tableOf(manifest.scripts) };
    return ['preinstall', 'install', 'postinstall'].flatMap((event) => {
      const text = tableOf(scripts)[event];
      return typeof text === 'string' ? [{ name, folder, event, text }] : [];
    });
  });
}
