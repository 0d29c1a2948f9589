import type { ChildProcess } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startBackend, type Backend } from './backends.ts';
import { ask, forkModule, stop } from './children.ts';
import type { Mock } from './mock.ts';
import type { Variant } from './variants.ts';
import type { Opening, Order, Outcome } from './worker.ts';
import type { Workload } from './workloads.ts';

/** What all sessions share. */
export interface Bench {
  readonly mock: Mock;
  readonly musterRunner: readonly string[];
  readonly warmUpTasks: number;
}

export interface Worker {
  readonly resumesByItself: boolean;
  /** Rejects unless every run gave the right outputs. */
  readonly carryOut: (order: Order) => Promise<{ ms: number; cpuMs: number }>;
  readonly kill: () => Promise<void>;
}

export interface Session {
  readonly backend: Backend;
  readonly startWorker: () => Promise<Worker>;
}

/** Gives a variant empty storage, and afterwards removes that and ends all that was started. */
export async function inSession<Result>(
  { mock, musterRunner }: Bench,
  variant: Variant,
  workloads: readonly Workload[],
  use: (session: Session) => Promise<Result>,
): Promise<Result> {
  const workflowCode =
    variant.system === 'temporal' ? await (await import('./systems/temporal-bundle.ts')).bundle() : '';
  const folder = await mkdtemp(join(tmpdir(), 'muster-peers-'));
  const workers: ChildProcess[] = [];

  async function startWorker(address: string): Promise<Worker> {
    const child = forkModule('worker.ts', { MOCK_URL: mock.url, ...variant.env });
    workers.push(child);
    const opening: Opening = { variant, workloads, folder, address, workflowCode };
    return {
      ...(await ask<Pick<Worker, 'resumesByItself'>>(child, opening)),
      async carryOut(order) {
        const outcome = await ask<Outcome>(child, order);
        if ('error' in outcome) throw new Error(`${order.workload.name}: ${outcome.error}`);
        return outcome;
      },
      kill: () => stop(child),
    };
  }

  let backend: Backend | undefined;
  try {
    backend = await startBackend(variant, { folder, modelUrl: mock.url, musterRunner });
    const { address } = backend;
    return await use({ backend, startWorker: () => startWorker(address) });
  } finally {
    await Promise.all(workers.map((child) => stop(child)));
    await backend?.stop();
    await rm(folder, { recursive: true });
  }
}
