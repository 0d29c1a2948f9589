/** What models, outside programs and test runners send. */
import { Readable } from 'node:stream';
import { z } from 'zod';
import { ADAPTERS, type AdapterName } from '../../../clients/cli/runner/adapters/index.js';
import { Observer } from '../../../clients/cli/runner/observer.js';
import { exampleTests } from '../../../shared/agents/drafts/examples.js';
import { mergePython, upToStub } from '../../../shared/agents/drafts/python-source.js';
import { explainFailure } from '../../../shared/checks/diagnosis.js';
import { readFrameworkReports } from '../../../shared/checks/framework-report.js';
import { readNodeReport } from '../../../shared/checks/node-report.js';
import { readableOutput } from '../../../shared/checks/output.js';
import { Project } from '../../../shared/checks/project.js';
import { blocksIn } from '../../../shared/code-blocks.js';
import { AdapterError } from '../../../shared/integrations/errors.js';
import { draftsOf } from '../../../shared/integrations/notion/markdown.js';
import { ChatReplyBuilder } from '../../../shared/models/chat-reply.js';
import { BadReply } from '../../../shared/models/faults.js';
import type { ReplyBuilder } from '../../../shared/models/protocol.js';
import { readReply } from '../../../shared/models/read-reply.js';
import { splitReasoning } from '../../../shared/models/reasoning.js';
import { ResponsesReplyBuilder } from '../../../shared/models/responses-reply.js';
import { parseStructured, parseToolArguments } from '../../../shared/models/structured.js';
import { unfetchedCitations } from '../../../shared/web/citations.js';
import { sse } from '../../support/model-server.js';
import type { Parser, Parsers } from '../fuzzing.js';

const verdict = z.object({ verdict: z.string(), findings: z.array(z.string()).optional() });
const context = { project: new Project([]), toProjectPath: String, isFiltered: false };
const lines = (...records: object[]): string =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');

const stream = (Builder: new () => ReplyBuilder, ...samples: string[]): Parser => ({
  read: (text) =>
    readReply(Readable.from([Buffer.from(text)], { objectMode: false }), new Builder(), () => undefined),
  samples,
  refusal: BadReply,
});

const CALL = { index: 0, id: 'c', function: { name: 'f', arguments: '{}' } };
const OUTPUT = [
  { type: 'message', content: [{ type: 'output_text', text: 'a' }] },
  { type: 'function_call', call_id: 'c', name: 'f', arguments: '{}' },
];
const USAGE = { input_tokens: 1, output_tokens: 2 };
const RUNNER_EVENTS = {
  'claude-code': [{ type: 'result', subtype: 'success', is_error: false, result: 'a', usage: USAGE }],
  codex: [
    { type: 'item.completed', item: { type: 'agent_message', text: 'a' } },
    { type: 'turn.completed', usage: USAGE },
  ],
  opencode: [{ type: 'text', part: { text: 'a' } }],
};
const PYTHON = `import a\n@b\ndef f(x):\n    """It's so.\n    f([1]) == 2.5.\n    """\n    raise NotImplementedError # "c"\n`;

export const REPLIES: Parsers = {
  'Chat Completions': stream(
    ChatReplyBuilder,
    sse({ choices: [{ delta: { content: 'a', tool_calls: [CALL] }, finish_reason: 'stop' }] }, '[DONE]'),
    JSON.stringify({ choices: [{ message: { content: 'a' } }], usage: { prompt_tokens: 1 } }),
  ),
  Responses: stream(
    ResponsesReplyBuilder,
    sse(
      { type: 'response.output_text.delta', delta: 'a' },
      { type: 'response.completed', response: { status: 'completed', output: OUTPUT } },
    ),
  ),
  'structured replies': {
    read: (text) => parseStructured(text, verdict),
    samples: ['<think>{"a":1}</think> So:\n```json\n{ "verdict": "ok", "findings": ["a"] }\n```'],
  },
  'tool calls': {
    read: (text) => parseToolArguments(text, verdict),
    samples: ['{"verdict":"a","findings":null}'],
  },
  reasoning: { read: splitReasoning, samples: [' <think>a</think>\n<thinking>b</thinking> c'] },
  'fenced files': {
    read: (text) => blocksIn(text, () => false),
    samples: ['See ./a-b.py:\n```python\n# c.py\nx\n```\n'],
  },
  'drafts in Python': {
    read: (text) => [upToStub(text), mergePython(text, text), exampleTests('a.py', text, '')],
    samples: [PYTHON],
  },
  ...Object.fromEntries(
    Object.entries(RUNNER_EVENTS).map(([name, events]): [string, Parser] => [
      `the output of ${name}`,
      {
        read(text) {
          const order = { model: null, max_tokens: 1_000, max_usd: null };
          new Observer(ADAPTERS[name as AdapterName], order, () => undefined).take(text);
        },
        samples: [lines(...events)],
        maxCharacters: 20_000,
      },
    ]),
  ),
  citations: {
    read: (text) => unfetchedCitations(text, ['https://a.test/b']),
    samples: ['See [a](https://a.test/b_(c)#d), <http://b.test/>.'],
  },
  'Markdown for Notion': {
    // In its development build, which tests load, the library asserts that no task's box begins a line.
    read: (text) => draftsOf(text.replace(/[\r\n]\s*\[/g, ' [')),
    refusal: AdapterError,
    samples: ['# A\n\n- [x] *b* [c](http://a.test)\n\n> d\n\n|a|\n|-|\n|`b`|\n\n```js\nx\n```\n'],
    maxCharacters: 2_000,
  },
  "node:test's reports": {
    read: (text) => readNodeReport(text, context),
    samples: [
      lines(
        { type: 'started', process: '1', role: 'test_file', file: 'a.test.js' },
        { type: 'test', process: '1', outcome: 'passed', name: 'a', file: '' },
        { type: 'reported', process: '1' },
      ),
    ],
  },
  "other runners' reports": {
    read: (text) => readFrameworkReports(text, context),
    samples: [
      lines(
        { type: 'run', process: '1', runner: 'jest' },
        { type: 'results', process: '1', files: [{ file: 'a', finished: true, tests: [] }] },
      ),
    ],
  },
  "a check's output": {
    read: (text) => explainFailure(readableOutput(text), []),
    samples: ["\x1b[32m✔ a\x1b[0m\n✖ b\n  at c (node:d)\nError: Cannot find module 'e'\nsh: 1: f: not found"],
  },
};
