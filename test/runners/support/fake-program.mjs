/**
 * Stands in for Claude Code, Codex or OpenCode, whichever its arguments are for. It asks the test what to do, and
 * prints events in the shapes that the real program does, less the fields that no adapter reads.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname } from 'node:path';
import process from 'node:process';
import { json, text } from 'node:stream/consumers';
import { setInterval } from 'node:timers';

const args = process.argv.slice(2);
if (args.includes('--version')) {
  process.stdout.write('0.0.1 (Fake)\n');
  process.exit(0);
}

const claudeMessage = (id, content, input_tokens) => ({
  type: 'assistant',
  message: { id, content: [content], usage: { input_tokens, cache_read_input_tokens: 0, output_tokens: 1 } },
});
const claudeResult = ({ input, output, usd }, fields) => ({
  type: 'result',
  subtype: 'success',
  total_cost_usd: usd,
  modelUsage: { fake: { inputTokens: input - 200, cacheReadInputTokens: 200, outputTokens: output } },
  ...fields,
});
const opencodeStep = (reason, { input, output, usd }) => ({
  type: 'step_finish',
  part: {
    reason,
    cost: usd,
    tokens: { input: input - 200, output, reasoning: 0, cache: { read: 200, write: 0 } },
  },
});

const DIALECTS = {
  '--print': {
    start: () => [{ type: 'system', subtype: 'init', model: 'fake' }],
    write: (file_path, { input }) => [
      claudeMessage('1', { type: 'tool_use', name: 'Write', input: { file_path } }, input),
    ],
    answer: (result, usage) => [claudeResult(usage, { is_error: false, result })],
    error: (result) => [claudeResult({}, { is_error: true, result, total_cost_usd: 0, modelUsage: {} })],
  },
  exec: {
    start: () => [{ type: 'thread.started' }, { type: 'item.completed', item: { id: 'w', type: 'error' } }],
    write: (path) => [
      { type: 'item.completed', item: { id: path, type: 'file_change', changes: [{ path }] } },
    ],
    answer: (text, { input, output }) => [
      { type: 'item.completed', item: { id: 'last', type: 'agent_message', text } },
      {
        type: 'turn.completed',
        usage: { input_tokens: input, cached_input_tokens: 200, output_tokens: output },
      },
    ],
    error: (message) => [
      { type: 'error', message },
      { type: 'turn.failed', error: { message } },
    ],
  },
  run: {
    start: () => [],
    write: (filePath) => [{ type: 'tool_use', part: { tool: 'write', state: { input: { filePath } } } }],
    answer: (text, usage) => [
      { type: 'step_start' },
      { type: 'text', part: { text } },
      opencodeStep('stop', usage),
    ],
    error: (message) => [{ type: 'error', error: { name: 'APIError', data: { message } } }],
  },
};
const dialect = DIALECTS[args[0]];
const print = (events) => events.forEach((event) => process.stdout.write(`${JSON.stringify(event)}\n`));

print(dialect.start());
// As the real programs start a command: in a session of its own. It also leaves the run's folder.
const child =
  process.env.FAKE_CHILD && spawn('sleep', ['300'], { detached: true, stdio: 'ignore', cwd: '/' });
child?.unref();
const call = {
  args,
  prompt: await text(process.stdin),
  folder: process.cwd(),
  files: readdirSync('.').sort(),
  variables: Object.keys(process.env),
  pids: [process.pid, ...(child ? [child.pid] : [])],
};
const [response] = await once(
  request(process.env.FAKE_URL, { method: 'POST' }).end(JSON.stringify(call)),
  'response',
);
const {
  write = {},
  usage = { input: 1000, output: 50, usd: 0.25 },
  raw,
  answer,
  error,
  then,
} = await json(response);

for (const [path, content] of Object.entries(write)) {
  mkdirSync(dirname(path), { recursive: true });
  if (content === null) rmSync(path);
  else writeFileSync(path, content);
  print(dialect.write(path, usage));
}
if (raw !== undefined) process.stdout.write(raw);
if (answer !== undefined) print(dialect.answer(answer, usage));
if (error !== undefined) print(dialect.error(error));
process.exitCode = error === undefined ? 0 : 1;

if (then === 'crash') process.stderr.write('Out of memory\n', () => process.kill(process.pid, 'SIGKILL'));
if (then === 'hang') setInterval(() => undefined, 1000);
if (then === 'chatter') setInterval(() => print([{ type: 'unknown' }]), 20);
