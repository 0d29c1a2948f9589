/** The model that writes the fixtures and finishes them. Old fixtures name these subtasks, so keep each case. */
import { onTestFinished } from 'vitest';
import { startModelServer, type ModelServerRequest } from '../../support/model-server.js';
import { APPROVE, call, delegate, hang, step, turnOf, write } from '../../support/muster.js';

export const DOUBLE = 'export const double = (n) => 2 * n;\n';

function reply(request: ModelServerRequest, isWriting: boolean) {
  const { agent, subtask } = request;
  if (agent === 'planner')
    return JSON.stringify({ subtasks: [step('write', [], { agent: 'code' }), step('note', ['write'])] });
  if (agent === 'reviewer') return APPROVE;
  if (agent === 'coordinator')
    return JSON.stringify({ reply: 'Shall I stop it?', actions: [{ action: 'cancel' }] });
  if (subtask === 'fail' && isWriting) return { status: 400, json: { error: { message: 'Not today.' } } };
  if (turnOf(request) > 0) return subtask === 'flight' && isWriting ? hang(request) : `${subtask} is done`;
  if (subtask === 'write' || subtask === 'flight') return write({ 'double.mjs': DOUBLE });
  if (subtask === 'ask') return call('escalate', { question: 'Which one?' });
  if (subtask !== 'lead') return `${subtask} is done: naïve café, 数, 🙂`;
  const mail = { name: 'send_message', arguments: { to: 'follow', body: 'Over to you.' } };
  return { toolCalls: [mail, delegate('analysis', 'Help.')] };
}

export async function startModel({ isWriting = false } = {}) {
  const model = await startModelServer((request) => reply(request, isWriting));
  onTestFinished(() => model.close());
  return model;
}
