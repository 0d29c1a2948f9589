import { z } from 'zod';
import { mcpSecretsIn } from '../../shared/mcp/secrets.js';
import { MODEL_SECRET_NAMES } from '../../shared/models/settings.js';
import type { Logger } from '../../shared/ports/index.js';
import type { Environment } from '../../shared/settings.js';

/** A malformed secret counts as an empty one, so that the task itself tells its user which key is missing. */
export function modelKeysIn(secret: string, logger: Logger): Environment {
  try {
    const values = z.record(z.string(), z.string()).parse(JSON.parse(secret));
    return {
      ...Object.fromEntries(MODEL_SECRET_NAMES.map((name) => [name, values[name]])),
      ...mcpSecretsIn(values),
    };
  } catch {
    // The parser's own message would quote the secret.
    logger.error('The model keys secret was ignored. Store JSON such as {"OPENAI_API_KEY": "..."} in it.');
    return {};
  }
}
