/** Definitions, and the small languages within them. */
import { isCheapToParse } from '../../../clients/console/ui/markdown-limits.js';
import { fill, includesOf } from '../../../shared/agents/placeholders.js';
import { decodeFile } from '../../../shared/text-file.js';
import { attachmentDisposition } from '../../../shared/content-disposition.js';
import { decodeText } from '../../../shared/decode-text.js';
import { formatOf, readDocument } from '../../../shared/definitions/document.js';
import { LIMITS } from '../../../shared/domain/limits.js';
import { overlap, patternsSchema } from '../../../shared/domain/path-patterns.js';
import { pathProblem } from '../../../shared/domain/paths.js';
import { block, code, line } from '../../../shared/integrations/github/text.js';
import { timesAfter, timingFaults } from '../../../shared/triggers/cron.js';
import { evaluate, usesOf } from '../../../shared/workflows/expression.js';
import { parseReference, WORKFLOW_LIMITS } from '../../../shared/workflows/schema.js';
import { placeholdersIn, render } from '../../../shared/workflows/text.js';
import type { Parsers } from '../fuzzing.js';

const NOW_MS = Date.UTC(2030, 0, 1);

export const DOCUMENTS: Parsers = {
  'text encodings': {
    read: (text) => [decodeFile(Buffer.from(text, 'latin1')), decodeText(Buffer.from(text, 'latin1'), 'It')],
    samples: ['\xef\xbb\xbfa\r\n\xc3\xa9', '\xff\xfea\0\n\0', '\0a\0b'],
  },
  'YAML, JSON and front matter': {
    read(source) {
      const reading = readDocument({ source, format: formatOf(source) }, 'prompt');
      return 'locate' in reading && reading.locate({ path: ['tools', 0], message: 'is wrong' });
    },
    samples: ['---\nrole: code\n---\nHi\n', 'a: &x {b: 1}\ntools:\n  - *x\n<<: *x\n', '{"tools": ["a"]}'],
  },
  'placeholders in prompts': {
    read: (text) => [includesOf(text), fill(text, () => 'x')],
    samples: ['A {{ templates.style }} \\{{ b }}'],
  },
  'placeholders in workflows': {
    read: (text) => [placeholdersIn(text), render(text, ({ path: [id = ''] }) => ({ subtask_id: id }))],
    samples: ['{{ subtasks.a.output }} \\{{ {{ inputs.x | f }}'],
  },
  'rules in CEL': {
    read: (text) => 'uses' in usesOf(text) && evaluate('when', text, { inputs: { n: 1.5 }, subtasks: {} }),
    samples: [
      `has(subtasks.a) || inputs.n * 2 > 1`,
      `lines("a").all(x, x.matches('^a+')) && json("[1]")[0] == 1`,
    ],
    maxCharacters: WORKFLOW_LIMITS.expressionCharacters,
  },
  'references to workflows': { read: parseReference, samples: ['bugfix@12'] },
  cron: {
    read: (cron) => timingFaults({ cron }, NOW_MS).length === 0 && timesAfter({ cron }, NOW_MS, 2),
    samples: ['*/15 9-17 L 1,6 MON#2', '@daily'],
    maxCharacters: 200,
  },
  paths: { read: pathProblem, samples: ['src/é/a.test.mjs'] },
  'patterns of claims': {
    read: (text) => patternsSchema.safeParse([text]).success && overlap([text], [text, 'src/a*/b']),
    samples: ['src/**/a?*.ts', '{a}'],
  },
  'the names of downloads': { read: attachmentDisposition, samples: ['ré "sumé".zip'] },
  'text for GitHub': {
    read: (text) => [line(text, 200), code(text), block(text, LIMITS.answerCharacters)],
    samples: ['Fixes #1, @a\n```js\n<b>`x`</b>'],
  },
  'the cost of Markdown': { read: isCheapToParse, samples: ['# A\n\n> *b* [c](d)\n- e'] },
};
