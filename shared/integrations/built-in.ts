import type { AdapterLoaders } from './catalogue.js';

/** Muster's own adapters, by kind. Each is loaded when an integration of its kind is first used. */
export const BUILT_IN_ADAPTERS: AdapterLoaders = {
  github: () => import('./github/adapter.js'),
  notion: () => import('./notion/adapter.js'),
};
