/** Which files an agent starts from, and what it leaves to the subtasks after it. */
import type { Contents } from '../core/contents.js';
import type { Dispatch } from '../domain/dispatch.js';
import { MusterError } from '../errors.js';
import { WorkingCopy } from '../workspace/working-copy.js';
import { saveWorkspace } from '../workspace/workspace.js';
import type { Agent } from './catalog.js';
import type { AgentContext } from './context.js';
import { saveNote } from './notes.js';
import type { Permissions } from './permissions.js';

/** These show no model a file, and their evidence is about all of them. */
const MECHANICAL: readonly Dispatch['kind'][] = ['baseline', 'validate', 'package', 'publish'];

function parentsOf(agent: Agent, dispatch: Dispatch): readonly string[] {
  if (!agent.blind) return dispatch.workspaces;
  const start = dispatch.earlier?.workspace ?? dispatch.supplied;
  return start === null ? [] : [start];
}

/**
 * What an agent must not see is not in its copy at all, so no tool can give it away: the files that it may
 * not read and, if it is blind, the changes of others.
 */
export async function openCopy(
  contents: Contents,
  agent: Agent,
  permissions: Permissions,
  dispatch: Dispatch,
): Promise<WorkingCopy> {
  const copy = await WorkingCopy.open(contents, parentsOf(agent, dispatch));
  if (!permissions.limitsReading || MECHANICAL.includes(dispatch.kind)) return copy;
  if (dispatch.kind === 'review')
    throw new MusterError(
      'agent_failed',
      `A reviewer must see every file. Remove the read rules of ${agent.name}.`,
    );
  copy.hide((path) => permissions.ofPath(path, 'read').effect !== 'allow');
  return copy;
}

export async function saveCopy(
  { execution: { contents, dispatch }, agent, copy }: AgentContext,
  output: string,
): ReturnType<WorkingCopy['save']> {
  const saved = await copy.save();
  let { workspace } = saved;
  if (agent.blind) {
    // Its work joins what it could not see as a parallel subtask's would.
    const parents = [...new Set([...dispatch.workspaces, workspace])].filter((id) => id !== null);
    if (parents.length > 1) workspace = await saveWorkspace(contents, { parents, changes: [] });
    else workspace = parents[0] ?? null;
  }
  if (agent.shares_output)
    workspace = await saveNote(contents, workspace, { subtask_id: dispatch.subtask_id, text: output });
  return { ...saved, workspace };
}
