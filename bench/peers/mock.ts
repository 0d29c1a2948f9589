import { ask, forkModule, nextMessage, stop } from './children.ts';

export interface Call {
  readonly step: string;
  readonly arrivedAt: number;
  answeredAt?: number;
}

export interface MockRequest {
  readonly answers: number;
  readonly forget?: boolean;
}

export interface Mock {
  readonly url: string;
  readonly forget: () => Promise<unknown>;
  /** The calls since `forget`, once at least this many have been answered. */
  readonly calls: (answers?: number) => Promise<Call[]>;
  readonly stop: () => Promise<void>;
}

export async function startMock(): Promise<Mock> {
  const child = forkModule('mock-server.ts');
  const send = (request: MockRequest): Promise<Call[]> => ask(child, request);
  return {
    url: `http://127.0.0.1:${await nextMessage<number>(child)}/v1`,
    forget: () => send({ answers: 0, forget: true }),
    calls: (answers = 0) => send({ answers }),
    stop: () => stop(child),
  };
}
