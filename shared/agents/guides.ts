/** AGENTS.md: what a project tells the agents that work on it. */
import { posix } from 'node:path';
import { foldersUpFrom } from '../checks/project.js';
import type { Section } from './brief.js';
import type { AgentContext } from './context.js';
import { suppliedVersions } from './project-checks.js';
import { cutMiddle } from './shrink.js';
import { decodeFile } from '../text-file.js';

export const ROOT_GUIDE = 'AGENTS.md';
const MAX_GUIDE_CHARACTERS = 12_000;
const MAX_CHARACTERS_AT_ONCE = 24_000;

export interface Guide extends Section {
  readonly path: string;
  readonly text: string;
}

export function isGuide(path: string): boolean {
  return posix.basename(path) === ROOT_GUIDE;
}

/**
 * The root's guide and those above these paths, outermost first, but for those already shown. They are read
 * as the user supplied them, so that no agent can write instructions for its reviewer.
 */
export async function guidesFor(
  context: AgentContext,
  paths: readonly string[],
  shown: readonly string[] = [],
): Promise<Guide[]> {
  const { copy, phrase } = context;
  const folders = new Set(['.', ...paths.flatMap((path) => foldersUpFrom(posix.dirname(path)).reverse())]);
  const wanted = [...folders]
    .map((folder) => posix.join(folder, ROOT_GUIDE))
    .filter((path) => !shown.includes(path));
  const supplied = await suppliedVersions(context);

  const guides: Guide[] = [];
  let room = MAX_CHARACTERS_AT_ONCE;
  for (const path of wanted) {
    const file = supplied.get(path);
    const whole = file && room > 0 && decodeFile(await copy.readBytes(file))?.text.replace(/\r\n?/g, '\n');
    if (!whole) continue;
    const text = cutMiddle(whole.trim(), MAX_GUIDE_CHARACTERS);
    room -= text.length;
    guides.push({ path, title: phrase('title_guide', { path }), text });
  }
  return guides;
}
