import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { OpenAI, type APIError } from 'openai';
import type { ModelRequest } from '../ports/models.js';
import type { Signer } from './aws-signer.js';
import type { SigningScope } from './bedrock.js';
import type { Endpoint } from './endpoint.js';
import { Rejection } from './faults.js';
import { httpFetch, type Accepted } from './http-fetch.js';

const MAX_HEADER_LENGTH = 256;

type RequestOptions = Parameters<OpenAI['buildRequest']>[0];
type BuiltRequest = Awaited<ReturnType<OpenAI['buildRequest']>>;

interface Call {
  readonly headers: Record<string, string>;
  /** The only limit on a call's time. */
  readonly signal: AbortSignal;
}

export class Client extends OpenAI {
  /** The address and the common headers of each path. The package is slow to work them out, and they never change. */
  readonly #templates = new Map<string, BuiltRequest>();
  readonly #signing: SigningScope | undefined;
  #signer: Promise<Signer> | undefined;

  constructor({ url, key, signing }: Endpoint) {
    // Every option that the package would read from the environment is given, or one provider's
    // credentials could reach another.
    super({
      baseURL: url,
      apiKey: key ?? 'unused',
      adminAPIKey: null,
      organization: null,
      project: null,
      logLevel: 'off',
      maxRetries: 0,
    });
    this._options.defaultHeaders = key === undefined ? { Authorization: null } : {};
    this.#signing = signing;
  }

  /** Resolves to the body of a good answer, which must be read at once. Any other throws a `Rejection`. */
  async open(path: string, body: object | undefined, call: Call): Promise<IncomingMessage> {
    const response = await this.request({ method: body ? 'post' : 'get', path, body, ...call }).asResponse();
    return (response as Accepted).message;
  }

  async listModels(call: Call): Promise<unknown> {
    return json(await this.open('/models', undefined, call));
  }

  override async buildRequest(options: RequestOptions): Promise<BuiltRequest> {
    const { method, path, body, signal } = options;
    const template = this.#templates.get(path) ?? (await this.#buildTemplate(options));
    const headers = new Headers({
      ...Object.fromEntries(template.req.headers),
      ...(options.headers as object),
    });
    return { ...template, req: { method, headers, body: JSON.stringify(body), signal } };
  }

  override fetchWithTimeout(url: string, request: RequestInit): Promise<Response> {
    return httpFetch(url, request);
  }

  async #buildTemplate({ method, path, body }: RequestOptions): Promise<BuiltRequest> {
    const template = await super.buildRequest({ method, path, ...(body !== undefined && { body: {} }) });
    const { headers } = template.req;
    // These describe the user's machine, which is no business of the provider's.
    for (const [name] of [...headers]) if (name.startsWith('x-stainless-')) headers.delete(name);
    this.#templates.set(path, template);
    return template;
  }

  protected override async prepareRequest(request: RequestInit, { url }: { url: string }): Promise<void> {
    const scope = this.#signing;
    if (!scope) return;
    // Loaded here, so that no other provider pays for AWS's credential chain.
    this.#signer ??= import('./aws-signer.js').then(({ createSigner }) => createSigner(scope));
    request.headers = await (await this.#signer)(new URL(url), request);
  }

  /** The package keeps only a body's `error` field, and many servers put their reason elsewhere. */
  protected override makeStatusError(
    status: number,
    json: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    throw new Rejection(json ?? text ?? '', status, headers);
  }
}

/** Percent-encodes whatever is not visible ASCII. */
function headerValue(text: string): string {
  return text
    .slice(0, MAX_HEADER_LENGTH)
    .replace(/[^!-$&-~]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

export function attributionHeaders({ attribution }: ModelRequest): Record<string, string> {
  return {
    'X-Muster-Task': headerValue(attribution.task),
    'X-Muster-Subtask': headerValue(attribution.subtask),
    'X-Muster-Agent': headerValue(attribution.agent),
    'X-Muster-Execution': headerValue(attribution.execution),
  };
}
