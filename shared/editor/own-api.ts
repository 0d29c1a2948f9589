/** The API, called from within itself. Each call is a whole request, so it is checked, counted and audited as any other. */
import type { ProblemView } from '../api/schemas/common.js';
import type { CallOptions, Operations } from './operations.js';

export type Serve = (request: Request) => Response | Promise<Response>;

class Refusal extends Error {
  readonly code: string;

  constructor({ code, detail }: ProblemView) {
    super(detail);
    this.code = code;
  }
}

/** Acts with the key that `outer` came with. */
export function ownApi(serve: Serve, outer: Request): Operations {
  async function send<Result>(url: URL, body: object | null, options: CallOptions = {}): Promise<Result> {
    const { signal, idempotencyKey } = options;
    const headers = {
      authorization: outer.headers.get('authorization') ?? '',
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
    };
    const method = body ? 'POST' : 'GET';
    const response = await serve(
      new Request(url, { method, headers, signal, body: body && JSON.stringify(body) }),
    );
    if (!response.ok) throw new Refusal((await response.json()) as ProblemView);
    return (await response.json()) as Result;
  }

  const urlOf = (path: string[]): URL => new URL(`/${path.map(encodeURIComponent).join('/')}`, outer.url);

  function get<Result>(path: string[], query: object, options?: CallOptions): Promise<Result> {
    const url = urlOf(path);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    return send(url, null, options);
  }

  const post = <Result>(path: string[], body: object, options?: CallOptions): Promise<Result> =>
    send(urlOf(path), body, options);

  return {
    createTask: (body, options) => post(['tasks'], body, options),
    reviseTask: (id, body, options) => post(['tasks', id, 'revise'], body, options),
    getTask: (id, options) => get(['tasks', id], {}, options),
    listTasks: (query, options) => get(['tasks'], query, options),
    listEvents: (id, query, options) => get(['tasks', id, 'events'], query, options),
    getSubtask: (id, subtaskId, options) => get(['tasks', id, 'subtasks', subtaskId], {}, options),
    listChanges: (id, query, options) => get(['tasks', id, 'changes'], query, options),
    getChange: (id, query, options) => get(['tasks', id, 'change'], query, options),
    getEvidence: (id, options) => get(['tasks', id, 'evidence'], {}, options),
    listEscalations: (query, options) => get(['escalations'], query, options),
    getEscalation: (id, options) => get(['escalations', id], {}, options),
    resolveEscalation: (id, body, options) => post(['escalations', id, 'resolve'], body, options),
    cancelTask: (id, options) => post(['tasks', id, 'cancel'], {}, options),
    retrySubtask: (id, subtaskId, body, options) =>
      post(['tasks', id, 'subtasks', subtaskId, 'retry'], body, options),
    changeBudget: (id, body, options) => post(['tasks', id, 'budget'], body, options),
    listWorkflows: (query, options) => get(['workflows'], query, options),
    getWorkflow: (name, query, options) => get(['workflows', name], query, options),
  };
}
