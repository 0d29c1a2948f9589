import type { Lesson } from './lesson.js';

/** One line, in which nothing is markup: a model wrote it, and a viewer would fetch any image that it named. */
const plain = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>&~|]|^[#+-]/g, '\\$&')
    .replace(/^(\d+)([.)])/, '$1\\$2');

function itemOf({ id, text, key_id, taught_by }: Lesson): string {
  const tasks = [...new Set(taught_by.map(({ task_id }) => `\`${task_id}\``))];
  const facts = [
    `\`${id}\``,
    tasks.length > 0 && `taught by ${tasks.join(', ')}`,
    key_id !== null && `for the key ${plain(key_id)}`,
  ];
  return `- ${plain(text)} (${facts.filter(Boolean).join('; ')})`;
}

const SECTIONS: Readonly<Record<string, (lesson: Lesson) => boolean>> = {
  Pinned: ({ status, pinned }) => status === 'active' && pinned,
  Notes: ({ status, pinned, kind }) => status === 'active' && !pinned && kind === 'memory',
  Feedback: ({ status, pinned, kind }) => status === 'active' && !pinned && kind === 'feedback',
  'Awaiting approval': ({ status }) => status === 'proposed',
};

export function memoryAsMarkdown(agent: string, lessons: readonly Lesson[]): string {
  const sections = Object.entries(SECTIONS).flatMap(([title, belongs]) => {
    const items = lessons.filter(belongs).map(itemOf);
    return items.length > 0 ? [`## ${title}`, items.join('\n')] : [];
  });
  const body = sections.length > 0 ? sections : ['Nothing has been learned yet.'];
  return `${[`# Memory of ${plain(agent)}`, ...body].join('\n\n')}\n`;
}
