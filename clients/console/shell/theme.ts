import { createSavedStore } from '../api/store.js';

/** `light`, `dark`, or null to follow the system. */
const theme = createSavedStore('theme');

export function applySavedTheme(): void {
  const apply = (): void => void (document.documentElement.dataset.theme = theme.get() ?? 'system');
  theme.subscribe(apply);
  apply();
}

export function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (theme.get() ?? system) === 'dark' ? 'light' : 'dark';
  theme.set(next === system ? null : next);
}
