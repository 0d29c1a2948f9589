import { expect, onTestFinished } from 'vitest';
import { createModels } from '../../shared/models/index.js';
import { modelSettingsSchema } from '../../shared/models/settings.js';
import {
  ModelError,
  type ModelReply,
  type ModelRequest,
  type Models,
  type ToolSpec,
} from '../../shared/ports/models.js';
import {
  sse,
  startModelServer,
  type ModelScript,
  type ModelServer,
  type RawReply,
} from '../support/model-server.js';

export const KEY = 'sk-secret-0123456789';

export const A_TOOL: ToolSpec = {
  name: 'read_file',
  description: 'Reads a file.',
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
};

export const A_FORMAT = {
  name: 'review',
  schema: { type: 'object', properties: { verdict: { type: 'string' } } },
};

export function modelsWith(environment: Record<string, string>): Models {
  return createModels(modelSettingsSchema.parse(environment));
}

export function aRequest(changes: Partial<ModelRequest> = {}): ModelRequest {
  return {
    model: 'fake',
    messages: [{ role: 'user', content: 'Hello' }],
    tools: [],
    maxOutputTokens: 1000,
    attribution: { task: 't1', subtask: 's1', agent: 'code', execution: 'e1' },
    ...changes,
  };
}

export interface TestEndpoint {
  readonly server: ModelServer;
  ask(changes?: Partial<ModelRequest>, signal?: AbortSignal): Promise<ModelReply>;
  bodies(): any[];
}

/** A scripted server for one test. Every provider is pointed at it, so that no call can leave the machine. */
export async function anEndpoint(
  script: ModelScript,
  environment: Record<string, string> = {},
): Promise<TestEndpoint> {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  const { origin } = new URL(server.url);
  const models = modelsWith({
    OPENAI_BASE_URL: server.url,
    GEMINI_BASE_URL: origin,
    ANTHROPIC_BASE_URL: origin,
    BEDROCK_BASE_URL: origin,
    AZURE_OPENAI_ENDPOINT: origin,
    OPENROUTER_BASE_URL: origin,
    OLLAMA_HOST: origin,
    LLAMACPP_BASE_URL: origin,
    ...environment,
  });
  return {
    server,
    ask: (changes, signal = new AbortController().signal) => models.complete(aRequest(changes), signal),
    bodies: () => server.requests.map(({ body }) => body),
  };
}

export async function failureOf(call: Promise<unknown>): Promise<ModelError> {
  const outcome = await call.catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(ModelError);
  return outcome as ModelError;
}

export function refusing(status: number, message: string, more: object = {}): RawReply {
  return { status, json: { error: { message, ...more } } };
}

export function streaming(...events: Parameters<typeof sse>): RawReply {
  return { status: 200, chunks: [sse(...events)] };
}

export function delta(fields: object, finish_reason?: string): object {
  return { choices: [{ index: 0, delta: fields, finish_reason }] };
}
