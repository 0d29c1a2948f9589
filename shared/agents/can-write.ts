import { writesOutside } from '../runners/choice.js';
import type { Agent } from './catalog.js';
import { CHANGES_FILES } from './definition.js';

/** Whether it can change files itself, and not only through a child. */
export function canWrite(agent: Agent): boolean {
  return writesOutside(agent) || agent.tools.some((tool) => CHANGES_FILES.includes(tool));
}
