/** Outside services are played by the scripted model's server, since a rehearsed function can reach no other. */
import type { ModelServerRequest, RawReply } from '../../support/model-server.js';

export type Request = ModelServerRequest;
export type Serve = (request: Request) => RawReply;
/** Takes the place of the service for one request. It may let the service act first. */
export type Mishap = (act: () => RawReply, request: Request) => RawReply | Promise<RawReply>;

const cut: RawReply = {
  status: 200,
  chunks: {
    [Symbol.iterator]() {
      throw new Error('The connection is cut.');
    },
  },
};

/** The service acts, and its answer is lost. */
export const loseAnswer: Mishap = (act) => (act(), cut);

/** Records a service's requests as `METHOD PATH`, and lets a test disturb the next that matches a pattern. */
export function disturbable(serve: Serve) {
  const calls: string[] = [];
  const mishaps: [RegExp, Mishap][] = [];
  return {
    calls,
    count: (pattern: RegExp) => calls.filter((call) => pattern.test(call)).length,
    once: (pattern: RegExp, mishap: Mishap) => void mishaps.push([pattern, mishap]),
    serve(request: Request): RawReply | Promise<RawReply> {
      const call = `${request.method} ${request.path}`;
      calls.push(call);
      const index = mishaps.findIndex(([pattern]) => pattern.test(call));
      return index < 0 ? serve(request) : mishaps.splice(index, 1)[0]![1](() => serve(request), request);
    },
  };
}
