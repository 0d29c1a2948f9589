import { describe, expect, it } from 'vitest';
import { FunctionSettings } from '../../lib/function-settings.js';
import { createModels } from '../../shared/models/index.js';
import { OPENAI_DEFAULT } from '../../shared/models/routing.js';
import { parseSettings } from '../../shared/settings.js';
import { FUNCTION_NAMES } from '../../shared/topology.js';

const modelIn = (environment: Record<string, string>) =>
  createModels(parseSettings(environment).models).resolve({ role: 'code' });

describe("the functions' settings", () => {
  it('let functions without the key choose the model that the key implies', () => {
    const environment = { ANTHROPIC_API_KEY: 'key' };
    const settings = new FunctionSettings(environment);

    expect(modelIn(settings.variablesOf('api'))).toBe(modelIn(environment));
    expect(modelIn(settings.variablesOf('code'))).toBe(modelIn(environment));
  });

  it('carry nothing else from the environment', () => {
    const settings = new FunctionSettings({
      AWS_REGION: 'eu-west-1',
      HOME: '/home',
      MUSTER_ALLOW_HOSTS: 'wiki',
    });

    expect(settings.variablesOf('research')).toEqual({
      MUSTER_ALLOW_HOSTS: 'wiki',
      MODEL_RESEARCH: OPENAI_DEFAULT,
    });
  });

  it("may name no model, and then expect only OpenAI's key", () => {
    const settings = new FunctionSettings({});
    const withKey = modelIn({ OPENAI_API_KEY: 'key' });

    expect(modelIn(settings.variablesOf('api'))).toBe(withKey);
    expect(modelIn(settings.variablesOf('code'))).toBe(withKey);
  });

  it('give the cap to those that dispatch, and the rate limit to those that act for a key', () => {
    const settings = new FunctionSettings({ MUSTER_MAX_RUNNING: '7', MUSTER_RATE_LIMIT: '60' });
    const holders = (variable: string) =>
      FUNCTION_NAMES.filter((name) => variable in settings.variablesOf(name));

    expect(holders('MUSTER_MAX_RUNNING')).toEqual(['api', 'orchestrator', 'sweeper', 'learner', 'scheduler']);
    expect(holders('MUSTER_RATE_LIMIT')).toEqual(['api', 'orchestrator']);
  });

  it('count a Bedrock fallback among the models of every role', () => {
    const settings = new FunctionSettings({
      MODEL_CODE: 'bedrock::own',
      MODEL_FALLBACKS: 'other, bedrock::spare',
    });

    expect(settings.bedrockModelsOf('code')).toEqual(['own', 'spare']);
    expect(settings.bedrockModelsOf('planner')).toEqual(['spare']);
  });

  it('point out an address on this machine', () => {
    const settings = new FunctionSettings({
      OLLAMA_HOST: 'localhost:11434',
      GEMINI_BASE_URL: 'https://gateway.invalid',
    });

    expect(settings.localAddresses).toEqual(['OLLAMA_HOST']);
  });

  it.each(['MODEL_CODE', 'MODEL_FALLBACKS'])('refuse a mistyped provider in %s', (name) => {
    expect(() => new FunctionSettings({ MODEL_DEFAULT: 'small', [name]: 'olama::large' })).toThrow(
      'olama::large',
    );
  });
});
