import type { Role } from '../domain/roles.js';
import { MusterError } from '../errors.js';
import { CUSTOM, PRESETS, type Provider } from './providers.js';
import { roleSetting, type ModelSettings } from './settings.js';

/** Model names already use `:` and `/`, as in `qwen2.5:3b` and `openai/gpt-oss-20b`. */
const SEPARATOR = '::';

/** Stands for the one model of a server that has only one. */
export const SOLE_MODEL = 'default';

export const OPENAI_DEFAULT = 'gpt-6.1-sol';

export interface Route {
  readonly provider: Provider;
  /** The name as the provider knows it. */
  readonly model: string;
}

const OPENAI_URL = /^https?:\/\/([\w-]+\.)*api\.openai\.com(:\d+)?([/?#]|$)/i;

function hasCustomEndpoint({ OPENAI_BASE_URL: url }: ModelSettings): boolean {
  return url !== undefined && !OPENAI_URL.test(url);
}

function providerOfPlainName(name: string, settings: ModelSettings): Provider {
  if (hasCustomEndpoint(settings)) return CUSTOM;
  if (name.startsWith('gemini-')) return PRESETS.gemini;
  if (name.startsWith('claude-')) return PRESETS.anthropic;
  return PRESETS.openai;
}

/** Where a name leads. Keys play no part, so processes with and without them agree. */
export function routeOf(name: string, settings: ModelSettings): Route {
  const at = name.indexOf(SEPARATOR);
  // OpenAI's fine-tuned models have the separator in their names: `ft:gpt-6-luna:acme::abc`.
  if (at === -1 || !/^[\w.-]*$/.test(name.slice(0, at))) {
    return { provider: providerOfPlainName(name, settings), model: name };
  }

  const prefix = name.slice(0, at);
  const model = name.slice(at + SEPARATOR.length);
  if (!Object.hasOwn(PRESETS, prefix) || model === '') {
    const known = Object.keys(PRESETS).join(', ');
    throw new MusterError(
      'no_model',
      `Cannot use the model "${name}". Write a plain name, or PROVIDER::MODEL with one of: ${known}.`,
    );
  }
  return { provider: PRESETS[prefix as keyof typeof PRESETS], model };
}

export function providerDefault(settings: ModelSettings): string | undefined {
  if (settings.GEMINI_API_KEY && settings.GEMINI_MODEL) return `gemini::${settings.GEMINI_MODEL}`;
  if (hasCustomEndpoint(settings)) return SOLE_MODEL;
  if (settings.OPENAI_API_KEY) return OPENAI_DEFAULT;
  if (settings.GEMINI_API_KEY) return 'gemini::gemini-3.8-flash';
  if (settings.ANTHROPIC_API_KEY) return 'anthropic::claude-sonnet-5-5';
  if (settings.LLAMACPP_BASE_URL) return `llamacpp::${SOLE_MODEL}`;
  return undefined;
}

export function resolveModel(
  agent: { readonly role: Role; readonly model?: string | undefined },
  settings: ModelSettings,
): string {
  const name =
    agent.model ?? settings[roleSetting(agent.role)] ?? settings.MODEL_DEFAULT ?? providerDefault(settings);
  if (name === undefined) {
    throw new MusterError(
      'no_model',
      `No model is set for the ${agent.role} role. Set OPENAI_API_KEY, GEMINI_API_KEY or ANTHROPIC_API_KEY; ` +
        'or OPENAI_BASE_URL for a compatible server; or MODEL_DEFAULT, such as ollama::qwen2.5:3b.',
    );
  }
  // A mistyped prefix is reported now, before any work is accepted.
  routeOf(name, settings);
  return name;
}
