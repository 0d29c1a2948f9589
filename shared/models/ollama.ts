import { z } from 'zod';

const DEFAULT_PORT = '11434';
const PROBE_TIMEOUT_MS = 500;

const tagsSchema = z.object({ models: z.array(z.object({ name: z.string() })) });

/** Reads `OLLAMA_HOST` as Ollama does: the scheme, host and port may each be left out. */
export function ollamaUrl(host = ''): string | undefined {
  const hasScheme = host.includes('://');
  const text = hasScheme ? host : `http://${host.replace(/^(?=:|$)/, '127.0.0.1')}`;
  if (!URL.canParse(text)) return undefined;

  const url = new URL(text);
  if (!hasScheme && !/:\d+(\/|$)/.test(host)) url.port = DEFAULT_PORT;
  // The same variable tells the server where to listen, so it often names every interface.
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  return url.origin + url.pathname.replace(/\/(v1\/?)?$/, '');
}

/** The models of a running Ollama, or undefined if none answers promptly. Use one as `ollama::NAME`. */
export async function findOllama(host = process.env.OLLAMA_HOST): Promise<string[] | undefined> {
  const url = ollamaUrl(host);
  if (url === undefined) return undefined;
  try {
    const response = await fetch(`${url}/api/tags`, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    return tagsSchema.parse(await response.json()).models.map(({ name }) => name);
  } catch {
    return undefined;
  }
}
