import { bedrockOrigin, bedrockScope, type SigningScope } from './bedrock.js';
import type { Dialect } from './dialect.js';
import { ollamaUrl } from './ollama.js';
import type { ModelSecretName, ModelSettingName, ModelSettings } from './settings.js';

export interface Provider {
  readonly protocol: 'chat' | 'responses';
  /** The setting that moves the endpoint. */
  readonly urlSetting: ModelSettingName;
  /** Undefined when the setting is needed, and is missing or unreadable. */
  readonly baseUrl: (settings: ModelSettings) => string | undefined;
  readonly keySetting?: ModelSecretName;
  /** True for a hosted service, which is not worth calling without a key. */
  readonly needsKey: boolean;
  /** For a provider that takes AWS credentials in place of a key. */
  readonly signingScope?: (url: string, settings: ModelSettings) => SigningScope;
  /** The provider's id in the price table, or `free`. Without one, the URL and the model's name decide. */
  readonly prices?: string;
  /** What is known beforehand. The rest is learnt from the endpoint's rejections. */
  readonly dialect?: Dialect;
}

const OPENAI_URL = 'https://api.openai.com/v1';

/** Providers' own SDKs take a bare origin in these settings, so a missing path is supplied. */
function withPath(url: string, path: string): string {
  const { origin, pathname } = new URL(url);
  return pathname === '/' ? origin + path : url;
}

/** Chosen by a prefix, as in `ollama::qwen2.5:3b`. */
export const PRESETS = {
  openai: {
    protocol: 'responses',
    urlSetting: 'OPENAI_BASE_URL',
    baseUrl: ({ OPENAI_BASE_URL: url = OPENAI_URL }) => withPath(url, '/v1'),
    keySetting: 'OPENAI_API_KEY',
    needsKey: true,
    prices: 'openai',
    dialect: { cacheHint: 'breakpoint' },
  },
  gemini: {
    protocol: 'chat',
    urlSetting: 'GEMINI_BASE_URL',
    baseUrl: ({ GEMINI_BASE_URL: url = 'https://generativelanguage.googleapis.com' }) =>
      withPath(url, '/v1beta/openai'),
    keySetting: 'GEMINI_API_KEY',
    needsKey: true,
    prices: 'google',
  },
  anthropic: {
    protocol: 'chat',
    urlSetting: 'ANTHROPIC_BASE_URL',
    baseUrl: ({ ANTHROPIC_BASE_URL: url = 'https://api.anthropic.com' }) => withPath(url, '/v1'),
    keySetting: 'ANTHROPIC_API_KEY',
    needsKey: true,
    prices: 'anthropic',
    // It may ignore a response format without saying so.
    dialect: { format: 'prompt' },
  },
  bedrock: {
    protocol: 'chat',
    urlSetting: 'BEDROCK_BASE_URL',
    baseUrl: (settings) => withPath(settings.BEDROCK_BASE_URL ?? bedrockOrigin(settings), '/openai/v1'),
    keySetting: 'AWS_BEARER_TOKEN_BEDROCK',
    needsKey: false,
    signingScope: bedrockScope,
    prices: 'aws',
    dialect: { capField: 'max_completion_tokens' },
  },
  azure: {
    protocol: 'chat',
    urlSetting: 'AZURE_OPENAI_ENDPOINT',
    baseUrl: ({ AZURE_OPENAI_ENDPOINT: url }) => url && withPath(url, '/openai/v1'),
    keySetting: 'AZURE_OPENAI_API_KEY',
    needsKey: true,
    prices: 'azure',
    dialect: { capField: 'max_completion_tokens', cacheHint: 'key' },
  },
  openrouter: {
    protocol: 'chat',
    urlSetting: 'OPENROUTER_BASE_URL',
    baseUrl: ({ OPENROUTER_BASE_URL: url = 'https://openrouter.ai' }) => withPath(url, '/api/v1'),
    keySetting: 'OPENROUTER_API_KEY',
    needsKey: true,
    prices: 'openrouter',
    dialect: { requireParameters: true, cacheHint: 'cache_control' },
  },
  ollama: {
    protocol: 'chat',
    urlSetting: 'OLLAMA_HOST',
    baseUrl: ({ OLLAMA_HOST }) => ollamaUrl(OLLAMA_HOST)?.concat('/v1'),
    needsKey: false,
    prices: 'free',
  },
  llamacpp: {
    protocol: 'chat',
    urlSetting: 'LLAMACPP_BASE_URL',
    baseUrl: ({ LLAMACPP_BASE_URL: url = 'http://127.0.0.1:8080' }) => withPath(url, '/v1'),
    needsKey: false,
    prices: 'free',
  },
} as const satisfies Record<string, Provider>;

/** Whatever stands behind a custom `OPENAI_BASE_URL`. */
export const CUSTOM: Provider = {
  protocol: 'chat',
  urlSetting: 'OPENAI_BASE_URL',
  baseUrl: ({ OPENAI_BASE_URL }) => OPENAI_BASE_URL,
  keySetting: 'OPENAI_API_KEY',
  needsKey: false,
};
