/** The model that writes the fixtures and finishes them. Old fixtures name these subtasks, so keep each case. */
import { onTestFinished } from 'vitest';
import { everything, isCall, TOGGLE } from '../../mcp/support.js';
import { startModelServer, type ModelServerRequest } from '../../support/model-server.js';
import { APPROVE, call, delegate, hang, lastMessage, step, turnOf, write } from '../../support/muster.js';

export const DOUBLE = 'export const double = (n) => 2 * n;\n';

export const PAGE = 'A page that is fetched once.';

const LOOP_TURNS = 6;

/** Its turns are compacted out of the prompt, so it counts them in its own calls. */
function loop({ body }: ModelServerRequest) {
  const last = body.messages.findLast(({ role }: any) => role === 'assistant')?.tool_calls[0].function;
  if (last?.name === 'escalate') return 'loop is done';
  const turn = last ? Number(JSON.parse(last.arguments).value) + 1 : 0;
  if (turn === LOOP_TURNS) return call('escalate', { question: 'Is that enough?' });
  return {
    text: `Remark ${turn}. ${'And so on. '.repeat(150)}`,
    ...call('write_context', { key: 'turn', value: String(turn) }),
    usage: { input: 2_000, output: 500 },
  };
}

function read(request: ModelServerRequest) {
  const [, url] = /Fetch (http\S+)/.exec(request.body.messages[1].content)!;
  return turnOf(request) === 0 ? call('fetch_url', { url }) : lastMessage(request);
}

function reply(request: ModelServerRequest, isWriting: boolean) {
  const { agent, subtask } = request;
  if (agent === 'planner')
    return JSON.stringify({ subtasks: [step('write', [], { agent: 'code' }), step('note', ['write'])] });
  if (agent === 'reviewer') return APPROVE;
  if (agent === 'coordinator')
    return JSON.stringify({ reply: 'Shall I stop it?', actions: [{ action: 'cancel' }] });
  if (subtask === 'fail' && isWriting) return { status: 400, json: { error: { message: 'Not today.' } } };
  if (subtask === 'loop') return loop(request);
  if (subtask === 'read') return read(request);
  if (subtask === 'effect')
    return [call('wait_for_mail'), call(`everything__${TOGGLE}`)][turnOf(request)] ?? 'effect is done';
  if (turnOf(request) > 0) return subtask === 'flight' && isWriting ? hang(request) : `${subtask} is done`;
  if (subtask === 'write' || subtask === 'flight') return write({ 'double.mjs': DOUBLE });
  if (subtask === 'ask') return call('escalate', { question: 'Which one?' });
  if (subtask !== 'lead') return `${subtask} is done: naïve café, 数, 🙂`;
  const mail = { name: 'send_message', arguments: { to: 'follow', body: 'Over to you.' } };
  return { toolCalls: [mail, delegate('analysis', 'Help.')] };
}

/** It also plays a web site, and an MCP server that leaves the outcome of every call unknown. */
export async function startModel({ isWriting = false } = {}) {
  const mcp = everything();
  const model = await startModelServer((request) => {
    if (request.path === '/page') return { status: 200, json: PAGE };
    if (request.path === '/mcp') return isCall(request) ? { status: 500, json: {} } : mcp.answer(request);
    return reply(request, isWriting);
  });
  onTestFinished(() => model.close());
  return model;
}
