import type { SubtaskSpec } from '../../domain/plan.js';
import { invalidInput } from '../../errors.js';
import type { Caller } from '../route.js';
import { workersOf } from './staffing.js';

/** Nobody watches a schedule's task, so one that could find nothing to read is refused before it reports as much. */
export async function requireSearch(
  asked: { readonly goal?: string; readonly inputs?: object; readonly workflow?: string },
  subtasks: readonly SubtaskSpec[],
  caller: Caller,
): Promise<void> {
  const agents = await workersOf(subtasks, caller);
  const searcher = agents.find(({ tools }) => tools.includes('search_web'));
  const told = JSON.stringify([asked.goal, asked.inputs, subtasks.map(({ instructions }) => instructions)]);
  if (!searcher || /https?:\/\//.test(told) || (await caller.desk.canSearch({}))) return;
  throw invalidInput([
    {
      field: asked.workflow === undefined ? 'plan' : 'workflow',
      message: `its agent "${searcher.name}" has no way to find pages; set SEARXNG_URL or BRAVE_API_KEY, or give it addresses to start from`,
    },
  ]);
}
