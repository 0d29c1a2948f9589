import { wrongState } from '../../domain/guards.js';
import type { LearningTerms } from '../../domain/learning.js';
import type { Task } from '../../domain/task.js';
import { invalidInput } from '../../errors.js';
import { Versions } from '../../learning/experience/versions.js';
import { LESSON_LIMITS } from '../../learning/lessons/lesson.js';
import { readLearning } from '../../learning/settings.js';
import type { Caller } from '../route.js';
import type { TaskLearningRequest } from '../schemas/learning.js';

/** What a new task pins of its project's learning. Null while that is off. */
export async function learningTerms(
  { learning: wanted = {} }: { readonly learning?: TaskLearningRequest | undefined },
  { ports, project, key }: Pick<Caller, 'ports' | 'project'> & { readonly key: { readonly id: string } },
): Promise<LearningTerms | null> {
  const { enabled, experience_version, exploration } = await readLearning(ports.records, project);
  const { practice = false, experience = enabled ? experience_version : null } = wanted;
  if (enabled && wanted.experience && !(await new Versions(ports.records, project).get(wanted.experience)))
    throw invalidInput([
      {
        field: 'learning.experience',
        message: 'is not a version of the library; give one that it lists, or null',
      },
    ]);
  if (enabled) return { key_id: key.id, practice, experience, exploration };
  if (practice || experience !== null)
    throw wrongState('Learning is off in this project. Turn it on with `muster learning on`.');
  return null;
}

/** A fork or a revision learns as its project now does, and for the key that asks for it. Practice stays practice. */
export async function followUpTerms(
  source: Task,
  caller: Caller,
  feedback?: string,
): Promise<LearningTerms | null> {
  const terms = await learningTerms(source.learning?.practice ? { learning: source.learning } : {}, caller);
  return terms && feedback && feedback.length <= LESSON_LIMITS.characters ? { ...terms, feedback } : terms;
}
