import { canWrite } from '../agents/can-write.js';
import type { AgentContext } from '../agents/context.js';
import { Project } from '../checks/project.js';
import { isTestMaterial } from '../checks/protection.js';
import { kindOfFile } from '../domain/paths.js';
import type { ChangedFiles } from './change.js';

/** Whether a change is a fix or a feature, and so owes a test. A revision of one may itself be neither. */
export async function claimsNewBehaviour(
  { agents, execution: { dispatch } }: AgentContext,
  { before, after, paths }: ChangedFiles,
  scope: 'task' | 'revision',
): Promise<boolean> {
  const { change } = dispatch;
  if (change === 'refactor') return false;
  if (change !== null && scope === 'task') return true;

  const projects = [new Project(before), new Project(after)];
  const kinds = change === null ? ['code'] : ['code', 'data'];
  const isBehaviour = (path: string): boolean =>
    kinds.includes(kindOfFile(path)) && !projects.some((project) => isTestMaterial(project, path));
  if (![...paths].some(isBehaviour)) return false;

  const names = scope === 'task' ? dispatch.authors : dispatch.own_authors;
  const authors = await Promise.all(names.map((name) => agents.get(name)));
  // A feature does not become a refactoring by being passed on.
  const decliners = await Promise.all(dispatch.decliners.map((name) => agents.get(name)));
  return [...authors, ...decliners.filter(canWrite)].some(({ keeps_behaviour }) => !keeps_behaviour);
}
