import type { Adapter } from './adapter.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { opencode } from './opencode.js';

export const ADAPTERS = { 'claude-code': claudeCode, codex, opencode } as const satisfies Record<
  string,
  Adapter
>;

export type AdapterName = keyof typeof ADAPTERS;

export const ADAPTER_NAMES = Object.keys(ADAPTERS) as AdapterName[];
