import type { Adviser } from '../advice.js';
import { Versions } from './versions.js';

/** The agent's lessons in the version that its task pinned. A version that has been deleted gives none. */
export const experienceAdviser: Adviser = async ({ agent, execution, storage }, { experience }) => {
  if (experience === null) return [];
  const library = await new Versions(storage.records, execution.task.project).get(experience);
  return (library?.lessons ?? [])
    .filter((lesson) => lesson.agent === agent.name)
    .map(({ id, text, pinned, reviewed }) => ({
      id,
      text,
      ...(pinned && { pinned }),
      ...(!reviewed && { unreviewed: true }),
    }));
};
