import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MAX_NOTE_CHARACTERS } from '../../shared/agents/tools/remember.js';
import { CHAT_LIMITS } from '../../shared/domain/chat.js';
import { LIMITS } from '../../shared/domain/limits.js';
import { LESSON_LIMITS } from '../../shared/learning/lessons/lesson.js';
import { WORKFLOW_LIMITS } from '../../shared/workflows/schema.js';
import { EDGES } from './edges.js';

const UNITS: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20 };

/** The limits that are not in the table of edges. */
const OTHERS = {
  "Nesting in a request's JSON": LIMITS.requestDepth,
  "Values in a request's JSON": LIMITS.requestValues,
  Subtasks: LIMITS.subtasks,
  'Dependencies in all': LIMITS.dependencies,
  '`result.output`': LIMITS.resultBytes,
  'Files of a source': LIMITS.sourceFiles,
  'A source': LIMITS.sourceBytes,
  'What an expression builds': WORKFLOW_LIMITS.expressionSize,
  'Depth of delegation': LIMITS.delegationDepth,
  'Children of an attempt': LIMITS.children,
  'Children in a task': LIMITS.childrenOfTask,
  'A wait for an answer or for mail': LIMITS.waitSeconds,
  "Actions in a chat's reply": CHAT_LIMITS.actions,
  "An agent's note": MAX_NOTE_CHARACTERS,
  'Lessons in a project': LESSON_LIMITS.lessons,
  'Proposed lessons': LESSON_LIMITS.proposed,
  'Pinned lessons': LESSON_LIMITS.pinned,
};

it('the manual gives each limit as the code has it', () => {
  const rows = readFileSync('docs/limits.md', 'utf8').matchAll(/^\| (.+?) +\| ([\d,]+) (\w*)/gm);

  const stated = [...rows].map(([, name, figure = '', unit = '']) => [
    name,
    Number(figure.replaceAll(',', '')) * (UNITS[unit] ?? 1),
  ]);

  const tried = Object.entries(EDGES).map(([name, [limit]]) => [name, limit]);
  expect(Object.fromEntries(stated)).toEqual({ ...Object.fromEntries(tried), ...OTHERS });
});
