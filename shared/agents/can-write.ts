import { writesOutside } from '../runners/choice.js';
import type { Agent } from './catalog.js';
import { CHANGES_FILES, grantsOf } from './definition.js';

/** Whether it can change files itself, and not only through a child. */
export function canWrite(agent: Agent): boolean {
  return writesOutside(agent) || grantsOf(agent).some((tool) => CHANGES_FILES.includes(tool));
}
