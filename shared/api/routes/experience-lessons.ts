/** A person's changes to single lessons. Each makes a new version, and puts it in use. */
import { MusterError } from '../../errors.js';
import type { Edit } from '../../learning/experience/experience.js';
import { lessonId, requireRoom, type Lesson } from '../../learning/experience/library.js';
import { repeatableHeaders } from '../request-key.js';
import { route, type Caller, type Route } from '../route.js';
import {
  experienceConditionSchema,
  experienceEditSchema,
  experienceVersionSchema,
  newExperienceLessonSchema,
  type ExperienceVersion,
} from '../schemas/experience.js';
import { authorOf, experienceOf, requireAgent, versionView } from '../views/experience.js';

async function apply(edit: Edit, asked: object, caller: Caller): Promise<ExperienceVersion> {
  const experience = experienceOf(caller);
  const edited = await experience.edit(edit, authorOf([edit.note, asked], caller));
  return versionView(edited, await experience.adopted());
}

function replacing(id: string, replace: (lesson: Lesson) => Lesson[]): Edit['change'] {
  return (lessons) => {
    if (!lessons.some((lesson) => lesson.id === id))
      throw new MusterError('not_found', `The library in use has no lesson ${JSON.stringify(id)}.`);
    return lessons.flatMap((lesson) => (lesson.id === id ? replace(lesson) : [lesson]));
  };
}

export const experienceLessonRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/experience/lessons',
    name: 'addExperienceLesson',
    summary: 'Add a lesson of your own to the library in use',
    headers: repeatableHeaders,
    body: newExperienceLessonSchema,
    status: 201,
    response: experienceVersionSchema,
    async handle({ body: { if_version, ...lesson } }, caller) {
      await requireAgent(lesson.agent, caller);
      const change: Edit['change'] = (lessons, version) => {
        const added = { id: lessonId(version), ...lesson, reviewed: true, taught_by: [] };
        return requireRoom(lesson.agent, [added, ...lessons], 'text');
      };
      return apply({ note: 'Added a lesson.', if_version, change }, lesson, caller);
    },
  }),
  route({
    method: 'put',
    path: '/experience/lessons/{lesson_id}',
    name: 'editExperienceLesson',
    summary: 'Reword, pin or unpin a lesson of the library in use',
    headers: repeatableHeaders,
    body: experienceEditSchema,
    response: experienceVersionSchema,
    handle({ params: { lesson_id }, body: { if_version, text, pinned } }, caller) {
      const change = replacing(lesson_id, (lesson) => [
        {
          ...lesson,
          text: text ?? lesson.text,
          pinned: pinned ?? lesson.pinned,
          reviewed: lesson.reviewed || text !== undefined || pinned === true,
        },
      ]);
      const note = `${text !== undefined ? 'Edited' : pinned ? 'Pinned' : 'Unpinned'} ${lesson_id}.`;
      return apply({ note, if_version, change }, { text, pinned }, caller);
    },
  }),
  route({
    method: 'delete',
    path: '/experience/lessons/{lesson_id}',
    name: 'deleteExperienceLesson',
    summary: 'Take a lesson out of the library in use; earlier versions keep it',
    headers: repeatableHeaders,
    query: experienceConditionSchema,
    response: experienceVersionSchema,
    handle: ({ params: { lesson_id }, query: { if_version } }, caller) =>
      apply(
        { note: `Deleted ${lesson_id}.`, if_version, change: replacing(lesson_id, () => []) },
        {},
        caller,
      ),
  }),
];
