/** Finds the adapter of a kind: among Muster's own, and then among the user's modules. */
import { pathToFileURL } from 'node:url';
import { messageOf } from '../errors.js';
import type { Adapter } from './adapter.js';
import { AdapterError } from './errors.js';

export type AdapterLoaders = Readonly<Record<string, () => Promise<{ default: Adapter }>>>;

const REMEDY =
  'Mend that module, or take it out of MUSTER_ADAPTERS. Then restart the server, or deploy again.';

async function importAdapter(path: string): Promise<Adapter> {
  const module = (await import(pathToFileURL(path).href).catch((error: unknown) => {
    throw new AdapterError(`The adapter ${path} could not be loaded: ${messageOf(error)}`, {
      remedy: REMEDY,
    });
  })) as { default?: Partial<Adapter> };
  if (typeof module.default?.kind === 'string' && typeof module.default.check === 'function')
    return module.default as Adapter;
  throw new AdapterError(`The default export of ${path} is no adapter: it needs a kind and a check.`, {
    remedy: REMEDY,
  });
}

export class AdapterCatalogue {
  constructor(
    private readonly builtIn: AdapterLoaders,
    private readonly modules: readonly string[],
  ) {}

  /** A module that cannot be loaded stands in the way only of a kind that no other has. */
  async get(kind: string): Promise<Adapter> {
    const load = Object.hasOwn(this.builtIn, kind) ? this.builtIn[kind] : undefined;
    if (load) return (await load()).default;

    const results = await Promise.allSettled(this.modules.map(importAdapter));
    const own = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
    const found = own.find((adapter) => adapter.kind === kind);
    if (found) return found;
    const broken = results.find((result) => result.status === 'rejected');
    if (broken) throw broken.reason;
    const kinds = [...Object.keys(this.builtIn), ...own.map((adapter) => adapter.kind)];
    throw new AdapterError(`There is no adapter of the kind "${kind}".`, {
      remedy: `Use one of ${kinds.join(', ')}, or name the module of your own in MUSTER_ADAPTERS.`,
    });
  }
}
