/** One session with one server, through the official SDK. Whatever comes out of here has had its secrets blanked. */
import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type CallToolResult,
  type RequestOptions,
  type Tool,
} from '@modelcontextprotocol/client';
import { excerpt } from '../domain/stored-text.js';
import { hasCode, messageOf } from '../errors.js';
import { McpFault, type Link, type OnBreak } from './link.js';
import type { Server } from './store.js';

const MAX_FAULT_CHARACTERS = 1_000;
/** No byte of the request can have been sent. */
const UNREACHED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[a link to ${part.uri}]`;
    if (part.type !== 'resource') return `[${part.mimeType}, not shown]`;
    return 'text' in part.resource ? part.resource.text : `[${part.resource.uri} is binary]`;
  });
  return (
    parts.join('\n') || (structuredContent === undefined ? 'No output.' : JSON.stringify(structuredContent))
  );
}

function diagnose(error: unknown): Pick<McpFault, 'message' | 'kind'> {
  if (error instanceof ProtocolError) return { message: error.message, kind: 'refused' };
  if (error instanceof SdkHttpError) {
    const { status } = error;
    if (status === 401 || status === 403)
      return { message: `It answered HTTP ${status}. Check its credentials.`, kind: 'settings' };
    return {
      message: `It answered HTTP ${status}.`,
      kind: status < 500 && status !== 408 ? 'refused' : 'unanswered',
    };
  }
  // A parser's own words would quote a piece of what was sent, and a piece of a secret is not recognised.
  const isGarbage =
    error instanceof SyntaxError ||
    (error instanceof Error && 'issues' in error) ||
    (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult);
  if (isGarbage) return { message: 'What it sent is not MCP.', kind: 'unanswered' };

  const cause = error instanceof TypeError ? (error.cause ?? error) : error;
  if (hasCode(cause, 'forbidden')) return { message: cause.message, kind: 'settings' };
  const { code = '' } = cause as NodeJS.ErrnoException;
  return UNREACHED.includes(code)
    ? { message: `It cannot be reached (${code}).`, kind: 'refused' }
    : { message: messageOf(cause), kind: 'unanswered' };
}

export class Connection {
  readonly #client = new Client({ name: 'muster', version: '1' });
  readonly #broken = new AbortController();
  #link: Link | undefined;

  constructor(
    readonly server: Server,
    private readonly redact: (text: string) => string,
    /** Its reason is thrown as it is. */
    private readonly signal: AbortSignal,
  ) {}

  get isUsable(): boolean {
    return !this.#broken.signal.aborted;
  }

  open(link: (onBreak: OnBreak) => Promise<Link>): Promise<void> {
    return this.#request(async (options) => {
      this.#link = await link((reason) => this.#broken.abort(reason));
      // It may have been closed while the link was being made.
      if (!this.isUsable) return this.#link.close();
      await this.#client.connect(this.#link.transport, options);
    });
  }

  async listTools(): Promise<Tool[]> {
    const { tools } = await this.#request((options) => this.#client.listTools(undefined, options));
    const blank = (_: string, value: unknown): unknown =>
      typeof value === 'string' ? this.redact(value) : value;
    return JSON.parse(JSON.stringify(tools, blank)) as Tool[];
  }

  async callTool(name: string, values: Record<string, unknown>): Promise<{ text: string; isError: boolean }> {
    // Not `callTool`, which would run the server's own output schema, patterns and all, in this process.
    const request = { method: 'tools/call', params: { name, arguments: values } } as const;
    const result = await this.#request((options) => this.#client.request(request, options));
    return { text: this.redact(textOf(result)), isError: result.isError === true };
  }

  async close(): Promise<void> {
    this.#broken.abort(new Error('It was closed.'));
    await this.#link?.close();
  }

  /** One deadline covers all of the work, however many messages it takes. After a fault the session is not used again. */
  async #request<Value>(work: (options: RequestOptions) => Promise<Value>): Promise<Value> {
    const { timeout_seconds } = this.server.settings;
    const timeout = timeout_seconds * 1_000;
    const broken = this.#broken;
    const timer = setTimeout(
      () => broken.abort(new Error(`It did not answer within ${timeout_seconds} s.`)),
      timeout,
    );
    const signal = AbortSignal.any([this.signal, broken.signal]);
    const done = new AbortController();
    try {
      signal.throwIfAborted();
      return await new Promise<Value>((resolve, reject) => {
        signal.addEventListener('abort', reject, { signal: done.signal });
        work({ signal, timeout: 2 * timeout }).then(resolve, reject);
      });
    } catch (error) {
      this.signal.throwIfAborted();
      const fault = this.#faultOf(broken.signal.aborted ? broken.signal.reason : error);
      if (!(error instanceof ProtocolError)) await this.close();
      throw fault;
    } finally {
      clearTimeout(timer);
      done.abort();
    }
  }

  #faultOf(error: unknown): McpFault {
    const { message, kind } = diagnose(error);
    const said = this.redact(this.#link?.lastWords?.() ?? '')
      .trim()
      .slice(-MAX_FAULT_CHARACTERS);
    const why = excerpt(this.redact(message), MAX_FAULT_CHARACTERS) + (said && ` It printed: ${said}`);
    return new McpFault(`The MCP server "${this.server.name}" failed. ${why}`, kind);
  }
}
