import { describe, expect, it, vi } from 'vitest';
import { modelKeysIn } from '../../functions/support/model-keys.js';

const aLogger = () => ({ info: vi.fn(), error: vi.fn() });

describe('the model keys secret', () => {
  it('gives keys, and no other setting', () => {
    const secret = JSON.stringify({ GEMINI_API_KEY: 'key', GEMINI_BASE_URL: 'http://elsewhere.invalid' });

    expect(modelKeysIn(secret, aLogger())).toEqual({ GEMINI_API_KEY: 'key' });
  });

  it.each(['hidden', '["hidden"]', '{"OPENAI_API_KEY": hidden}'])(
    'is reported, unquoted, when it holds %s',
    (secret) => {
      const logger = aLogger();

      expect(modelKeysIn(secret, logger)).toEqual({});
      expect(logger.error).toHaveBeenCalledOnce();
      expect(JSON.stringify(logger.error.mock.calls)).not.toContain('hidden');
    },
  );
});
