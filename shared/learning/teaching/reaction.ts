/** Learns from a task when it ends, and whenever a person judges it. */
import type { Reaction } from '../../bus/subscriber.js';
import { isFinished, type Task } from '../../domain/task.js';
import { Disposal } from '../../retention/disposal.js';
import { isLearningBudgetSpent } from '../budget.js';
import { LessonBook } from '../lessons/book.js';
import { withdraw } from '../lessons/changes.js';
import { noteUses } from '../lessons/uses.js';
import { readLearning } from '../settings.js';
import type { LearnerDependencies } from '../subscriber.js';
import { fileRemarks, teacherIdOf } from './file.js';
import { readJournals } from './journals.js';
import { unlessDone } from './once.js';
import { reflectionOn } from './reflection-ids.js';
import { occasionsOf, reflectionTask, remarksOfReflection } from './reflection.js';
import { feedbackOf, notesOf, type LearningTask } from './remarks.js';

const ENDINGS = ['task.completed', 'task.failed', 'task.cancelled'];

const teaches = (task: Task | undefined): task is LearningTask => task?.learning?.practice === false;

async function fileFeedback(book: LessonBook, task: LearningTask): Promise<void> {
  const remarks = feedbackOf(task);
  const standing = remarks.map((remark) => teacherIdOf(task, remark));
  // A rating that was replaced takes its lesson with it.
  await withdraw(
    book,
    ({ id, task_id, source }) =>
      task_id === task.task_id && source.endsWith('_rating') && !standing.includes(id),
  );
  await fileRemarks(book, task, remarks);
}

async function startReflections(task: LearningTask, { ports, tasks }: LearnerDependencies): Promise<void> {
  for (const occasion of occasionsOf(task)) {
    await unlessDone(ports.records, task, occasion, async () => {
      const ref = reflectionOn(task, occasion);
      if ((await tasks.log.loadRemains(ref)) || (await isLearningBudgetSpent(ports, task.project))) return;
      await tasks.create(await reflectionTask(ref, task, tasks.contents.of(task.project)));
    });
  }
}

async function fileReflection(
  reflection: Task,
  task_id: string,
  { ports, tasks }: LearnerDependencies,
  signal: AbortSignal,
): Promise<void> {
  const { project } = reflection;
  const task = (await tasks.log.load({ project, task_id }))?.task;
  // The task was deleted while this quoted it.
  if (!teaches(task)) return new Disposal(tasks, ports).delete(reflection);
  if (reflection.status !== 'completed') return;
  const { exposure } = await readJournals(task, tasks, signal);
  const remarks = await remarksOfReflection(reflection, task, exposure, tasks.contents.of(project));
  await fileRemarks(await LessonBook.open(ports, project), task, remarks);
}

export function lessonsReaction(dependencies: LearnerDependencies): Reaction {
  const { ports, tasks } = dependencies;
  return {
    types: [...ENDINGS, 'task.rated', 'escalation.resolved'],
    async react({ type, project, subject: task_id }, signal) {
      const settings = await readLearning(ports.records, project);
      const task = settings.enabled ? (await tasks.log.load({ project, task_id }))?.task : undefined;
      const isEnding = ENDINGS.includes(type);
      if (task?.learning?.reflects_on && isEnding)
        return fileReflection(task, task.learning.reflects_on, dependencies, signal);
      if (!teaches(task)) return;

      const book = await LessonBook.open(ports, project);
      await fileFeedback(book, task);
      if (isEnding) {
        const reading = await readJournals(task, tasks, signal);
        await fileRemarks(book, task, notesOf(reading));
        await noteUses(book, task, reading.advised);
      }
      if (settings.reflection && isFinished(task)) await startReflections(task, dependencies);
    },
  };
}
