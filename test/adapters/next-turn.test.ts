import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { nextTurn } from '../../shared/next-turn.js';
import { range } from './support/fixtures.js';

/** Connects that many clients at once. Gives, for each, how many had been accepted when it went on. */
async function burst(count: number) {
  let accepted = 0;
  const seen: number[] = [];
  const server = createServer((socket) => {
    accepted++;
    void nextTurn().then(() => seen.push(accepted) && socket.end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  range(count).forEach(() => connect((server.address() as AddressInfo).port, '127.0.0.1').resume());
  await vi.waitUntil(() => seen.length === count, { timeout: 20_000 });
  return seen;
}

describe('waiting for the next turn', () => {
  it('lets a burst of connections go on in a few groups, and not one by one', async () => {
    expect(new Set(await burst(60)).size).toBeLessThan(10);
  });

  it('is not held up for ever by a steady stream', async () => {
    let isFlowing = true;
    const flow = () => void (isFlowing && (nextTurn(), setImmediate(flow)));
    flow();

    await expect(nextTurn()).resolves.toBeUndefined();
    isFlowing = false;
  });
});
