import { describe, expect, it } from 'vitest';
import { findOllama, ollamaUrl } from '../../shared/models/ollama.js';
import { routeOf } from '../../shared/models/routing.js';
import {
  MODEL_SECRET_NAMES,
  MODEL_SETTING_NAMES,
  modelSettingsSchema,
} from '../../shared/models/settings.js';
import { anEndpoint, failureOf, KEY, modelsWith, refusing } from './harness.js';

const CUSTOM = { OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' };

describe('choosing a model', () => {
  it("prefers the agent's, then the role's, the default, Gemini's and the provider's", () => {
    const provider = { OPENAI_API_KEY: KEY };
    const gemini = { ...provider, GEMINI_API_KEY: KEY, GEMINI_MODEL: 'g' };
    const fallback = { ...gemini, MODEL_DEFAULT: 'd' };
    const role = { ...fallback, MODEL_CODE: 'c', MODEL_RESEARCH: 'r' };

    const names = [role, fallback, gemini, provider].map((set) => modelsWith(set).resolve({ role: 'code' }));

    expect(modelsWith(role).resolve({ role: 'code', model: 'own' })).toBe('own');
    expect(names).toEqual(['c', 'd', 'gemini::g', 'gpt-6.1-sol']);
  });

  it('says how to set a model when there is none', () => {
    expect(() => modelsWith({ GEMINI_MODEL: 'g' }).resolve({ role: 'code' })).toThrow(
      expect.objectContaining({ code: 'no_model', message: expect.stringContaining('OPENAI_API_KEY') }),
    );
  });

  it.each(['olama::qwen', 'constructor::x', 'ollama::'])('lists the providers for %s', (model) => {
    expect(() => modelsWith({}).resolve({ role: 'code', model })).toThrow(/one of: openai, gemini/);
  });

  it.each([
    'qwen2.5:3b',
    'meta-llama/Llama-3',
    'openai/gpt-oss-20b',
    'gemini-2.5-pro',
    'ft:gpt-6-luna:acme::a1',
  ])('sends %s to a custom endpoint unchanged', async (name) => {
    const { ask, server } = await anEndpoint(() => 'ok');

    await ask({ model: modelsWith({ ...CUSTOM, MODEL_DEFAULT: name }).resolve({ role: 'code' }) });

    expect(server.requests).toMatchObject([{ path: '/v1/chat/completions', body: { model: name } }]);
  });

  it.each<[Record<string, string>, string]>([
    [{ OPENAI_API_KEY: KEY }, 'api.openai.com'],
    [{ GEMINI_API_KEY: KEY }, 'generativelanguage.googleapis.com'],
    [{ GEMINI_API_KEY: KEY, GEMINI_MODEL: 'gemma-3' }, 'generativelanguage.googleapis.com'],
    [{ ANTHROPIC_API_KEY: KEY }, 'api.anthropic.com'],
    [{ MODEL_DEFAULT: 'claude-sonnet-5' }, 'api.anthropic.com'],
  ])('routes the name resolved from %j the same way with no keys', (environment, host) => {
    const keyless = { MODEL_CODE: modelsWith(environment).resolve({ role: 'code' }) };
    const settings = modelSettingsSchema.parse(keyless);

    const { provider } = routeOf(modelsWith(keyless).resolve({ role: 'code' }), settings);

    expect(provider.baseUrl(settings)).toContain(`https://${host}/`);
  });

  it("speaks Responses when OPENAI_BASE_URL is OpenAI's own", () => {
    const settings = modelSettingsSchema.parse({ OPENAI_BASE_URL: 'https://eu.api.openai.com/v1' });

    expect(routeOf('gpt-6-luna', settings).provider.protocol).toBe('responses');
  });
});

describe('providers', () => {
  it.each([
    ['gemini', 'GEMINI_API_KEY', '/v1beta/openai', 'max_tokens'],
    ['anthropic', 'ANTHROPIC_API_KEY', '/v1', 'max_tokens'],
    ['bedrock', 'AWS_BEARER_TOKEN_BEDROCK', '/openai/v1', 'max_completion_tokens'],
    ['azure', 'AZURE_OPENAI_API_KEY', '/openai/v1', 'max_completion_tokens'],
    ['openrouter', 'OPENROUTER_API_KEY', '/api/v1', 'max_tokens'],
  ])('calls %s with its own key, path and cap field', async (prefix, setting, path, capField) => {
    const { ask, server } = await anEndpoint(() => 'ok', { OPENAI_API_KEY: 'another', [setting]: KEY });

    await ask({ model: `${prefix}::a/b:c` });

    expect(server.requests).toMatchObject([
      {
        path: `${path}/chat/completions`,
        headers: { authorization: `Bearer ${KEY}` },
        body: { model: 'a/b:c', [capField]: 1000 },
      },
    ]);
  });

  it.each(['ollama', 'llamacpp'])("never sends %s another provider's key", async (prefix) => {
    const { ask, server } = await anEndpoint(() => 'ok', { OPENAI_API_KEY: KEY });

    await ask({ model: `${prefix}::small` });

    expect(server.requests[0]?.path).toBe('/v1/chat/completions');
    expect(server.requests[0]?.headers).not.toHaveProperty('authorization');
  });

  it('names the missing key without calling', async () => {
    const { ask, server } = await anEndpoint(() => 'ok');

    const error = await failureOf(ask({ model: 'gemini::g' }));

    expect(error).toMatchObject({
      fault: 'permanent',
      rejected: true,
      message: expect.stringContaining('Set GEMINI_API_KEY'),
    });
    expect(server.requests).toEqual([]);
  });
});

describe('a custom endpoint with no model named', () => {
  const model = modelsWith(CUSTOM).resolve({ role: 'code' });
  const serving = (...ids: string[]) =>
    anEndpoint(({ path, body }) => {
      if (path === '/v1/models') return { status: 200, json: { data: ids.map((id) => ({ id })) } };
      return ids.includes(body.model) ? 'ok' : refusing(404, `The model \`${body.model}\` does not exist.`);
    });

  it('uses the only model that it serves, and asks once', async () => {
    const { ask, bodies } = await serving('llama');

    await ask({ model });
    await ask({ model });

    expect(bodies().map((body) => body?.model)).toEqual(['default', undefined, 'llama', 'llama']);
  });

  it('says who is asking for the list', async () => {
    const { ask, server } = await serving('llama');

    await ask({ model });

    expect(server.requests.filter(({ path }) => path === '/v1/models')).toMatchObject([
      { task: 't1', subtask: 's1', agent: 'code', execution: 'e1' },
    ]);
  });

  it('does not guess between several', async () => {
    const { ask } = await serving('llama', 'qwen');

    expect((await failureOf(ask({ model }))).message).toContain('Set MODEL_DEFAULT');
  });
});

describe('settings', () => {
  it.each([
    ['OPENAI_BASE_URL', 'localhost:8080'],
    ['OPENAI_BASE_URL', 'https://me:hunter2@example.com/v1'],
    ['OPENAI_API_KEY', 'hunter2\nmore'],
    ['MODEL_PRICES', 'fake=cheap'],
    ['MODEL_IDLE_TIMEOUT_SECONDS', 'soon'],
  ])('refuses a bad %s, and quotes no secret', (name, value) => {
    const { error } = modelSettingsSchema.safeParse({ [name]: value, PATH: '/bin' });

    expect(error?.issues).toMatchObject([{ path: [name] }]);
    expect(error?.message).not.toContain('hunter2');
  });

  it('lists keys apart from the settings that a function may be given', () => {
    expect(MODEL_SECRET_NAMES).toContain('OPENAI_API_KEY');
    expect(MODEL_SETTING_NAMES).toContain('MODEL_REVIEWER');
    expect(MODEL_SETTING_NAMES.filter((name) => /_KEY$|BEARER|^AWS_/.test(name))).toEqual([]);
  });
});

describe('finding Ollama', () => {
  it.each([
    [undefined, 'http://127.0.0.1:11434'],
    ['0.0.0.0', 'http://127.0.0.1:11434'],
    [':8000', 'http://127.0.0.1:8000'],
    ['gpu.lan:80', 'http://gpu.lan'],
    ['https://gpu.lan/v1/', 'https://gpu.lan'],
    ['not a host', undefined],
  ])('reads OLLAMA_HOST=%s', (host, url) => {
    expect(ollamaUrl(host)).toBe(url);
  });

  it('gives the names of its models', async () => {
    const { server } = await anEndpoint(() => ({ status: 200, json: { models: [{ name: 'qwen2.5:3b' }] } }));

    expect(await findOllama(new URL(server.url).host)).toEqual(['qwen2.5:3b']);
    expect(server.requests[0]?.path).toBe('/api/tags');
  });

  it('finds nothing where another server answers, or none does', async () => {
    const other = await anEndpoint(() => refusing(404, 'Not found'));
    const silent = await anEndpoint(() => new Promise(() => {}));

    expect(await findOllama(other.server.url)).toBeUndefined();
    expect(await findOllama(silent.server.url)).toBeUndefined();
  });
});
