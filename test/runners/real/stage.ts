/** A scripted model in each program's own protocol, and a home folder that points the program at it. */
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { homedir, networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { AdapterName } from '../../../clients/cli/runner/adapters/index.js';
import { startModelServer, type ScriptedReply } from '../../support/model-server.js';

export type Move =
  { write: [path: string, content: string] } | { command: string } | { say: string } | { refuse: string };

export const PER_CALL = { input: 1000, output: 50 };

const stream = (...events: { type: string; [field: string]: unknown }[]): ScriptedReply => ({
  status: 200,
  chunks: events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`),
});

function messages(move: Exclude<Move, { refuse: string }>, id: string, model: string): ScriptedReply {
  const [name, input] =
    'write' in move ? ['Write', { file_path: move.write[0], content: move.write[1] }] : ['Bash', move];
  const [content_block, delta, stop_reason] =
    'say' in move
      ? [{ type: 'text', text: '' }, { type: 'text_delta', text: move.say }, 'end_turn']
      : [
          { type: 'tool_use', id, name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
          'tool_use',
        ];
  const usage = { input_tokens: PER_CALL.input - 200, cache_read_input_tokens: 200, output_tokens: 1 };
  return stream(
    { type: 'message_start', message: { id, type: 'message', role: 'assistant', model, content: [], usage } },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: PER_CALL.output } },
    { type: 'message_stop' },
  );
}

function responses(move: Exclude<Move, { refuse: string }>, id: string): ScriptedReply {
  const command = (cmd: string) => ({
    type: 'function_call',
    call_id: id,
    name: 'exec_command',
    arguments: JSON.stringify({ cmd }),
  });
  const item =
    'say' in move
      ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: move.say }] }
      : command(
          'write' in move ? `echo ${btoa(move.write[1])} | base64 -d > ${move.write[0]}` : move.command,
        );
  const { input, output } = PER_CALL;
  const usage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: 200 },
    output_tokens: output,
    total_tokens: input + output,
  };
  return stream(
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: { ...item, id } },
    { type: 'response.completed', response: { id, usage } },
  );
}

function chat(move: Exclude<Move, { refuse: string }>): ScriptedReply {
  if ('say' in move) return { text: move.say, usage: PER_CALL };
  const call =
    'write' in move
      ? { name: 'write', arguments: { filePath: move.write[0], content: move.write[1] } }
      : { name: 'bash', arguments: { ...move, description: 'A command' } };
  return { toolCalls: [call], usage: PER_CALL };
}

const PROTOCOLS = { 'claude-code': messages, codex: responses, opencode: chat };

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

export const scratchFolder = () => mkdtempSync(join(homedir(), 'folder-'));

/** Each call of the model is answered with the next move. `env` is for the program's profile. */
export async function setStage(adapter: AdapterName, moves: Move[]) {
  expect(Object.keys(networkInterfaces()), 'Run this with: npm run test:runners').toEqual(['lo']);
  let calls = 0;
  const model = await startModelServer(({ body }) => {
    if (!body) return { status: 404, json: {} };
    const move = moves[Math.min(calls++, moves.length - 1)]!;
    if (!('refuse' in move)) return PROTOCOLS[adapter](move, `call_${calls}`, body.model);
    return {
      status: 400,
      json: { type: 'error', error: { type: 'invalid_request_error', message: move.refuse } },
    };
  });
  onTestFinished(() => model.close());

  const home = scratchFolder();
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: model.url, apiKey: 'dummy' },
    models: { scripted: { cost: { input: 1, output: 2 } } },
  };
  writeFiles(home, {
    '.codex/config.toml': [
      'model = "scripted"\nmodel_provider = "loopback"\ncheck_for_update_on_startup = false',
      '[analytics]\nenabled = false',
      `[model_providers.loopback]\nname = "loopback"\nbase_url = "${model.url}"\nenv_key = "OPENAI_API_KEY"`,
    ].join('\n'),
    '.config/opencode/opencode.json': JSON.stringify({
      autoupdate: false,
      share: 'disabled',
      model: 'loopback/scripted',
      provider: { loopback: provider },
    }),
  });
  const env = {
    HOME: home,
    ANTHROPIC_BASE_URL: new URL(model.url).origin,
    ANTHROPIC_API_KEY: 'dummy',
    OPENAI_API_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
  };
  return { env, model, calls: () => calls };
}
