import { writesOutside } from '../runners/choice.js';
import type { Agent } from './catalog.js';
import { grantsOf } from './definition.js';

/** The built-in tools that can change files. They are named here since functions that load no tools must know them. */
const CHANGES_FILES = ['write_file', 'edit_file', 'delete_file', 'run_command', 'build'] as const;

export type FileChangingTool = (typeof CHANGES_FILES)[number];

export function changesFiles(tool: string): boolean {
  return CHANGES_FILES.some((name) => name === tool);
}

/** Whether it can change files itself, and not only through a child. */
export function canWrite(agent: Agent): boolean {
  return writesOutside(agent) || grantsOf(agent).some(changesFiles);
}
