import { MAX_HANDOFF_FILES, type Handoff } from '../../domain/handoff.js';
import type { AgentContext } from '../context.js';

/** Its files are Muster's own account of the work, and cost no model call. */
export function handoffOf({ copy, history }: AgentContext): Handoff | undefined {
  const paths = copy.changes.map(({ path }) => path);
  const remarks = history.findLast((record) => record.remarks)?.remarks;
  if (paths.length === 0 && !remarks) return undefined;
  return { ...remarks, files: paths.slice(0, MAX_HANDOFF_FILES), file_count: paths.length };
}

export function describeHandoff({ phrase, permissions }: AgentContext, handoff: Handoff | undefined): string {
  if (!handoff) return '';
  const { file_count, decisions = [], open_questions = [], next_steps = [] } = handoff;
  const files = handoff.files.filter((path) => permissions.ofPath(path, 'read').effect !== 'deny');
  const rest = file_count > files.length ? [phrase('and_more', { count: file_count - files.length })] : [];
  return Object.entries({ files: [...files, ...rest], decisions, open_questions, next_steps })
    .filter(([, items]) => items.length > 0)
    .map(([kind, items]) => phrase(`handoff_${kind}`, { items: items.join('; ') }))
    .join('\n');
}
