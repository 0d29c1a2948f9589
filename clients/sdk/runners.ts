import type {
  Claim,
  FinishRequest,
  HeartbeatRequest,
  PollRequest,
  RunnerView,
  Transfers,
  TransfersRequest,
} from '../../shared/runners/protocol.js';
import { Methods, sha256 } from './methods.js';
import type { RequestOptions } from './transport.js';
import type { Page } from './types.js';

export type {
  Claim,
  FinishRequest,
  HeartbeatRequest,
  PollRequest,
  RunnerView as Runner,
  Transfers,
  TransfersRequest,
};

/** The project's runners, and what a runner itself calls. All but the list need a key with the role runner or admin. */
export class RunnerMethods extends Methods {
  listRunners(options?: RequestOptions): Promise<Page<RunnerView>> {
    return this.transport.json('GET', ['runners'], { ...options });
  }

  /** Says that the runner is there, and claims a run if it has a slot free. A claim that never arrives expires at no cost. */
  pollRunner(body: PollRequest, options?: RequestOptions): Promise<{ claim: Claim | null }> {
    return this.transport.json('POST', ['runners', 'poll'], { body, ...options });
  }

  /** Renews a claim. Send one before starting anything, and stop the run when the reply says so. */
  sendHeartbeat(runId: string, body: HeartbeatRequest, options?: RequestOptions): Promise<{ stop: boolean }> {
    return this.transport.json('POST', ['runs', runId, 'heartbeat'], { body, ...options });
  }

  /** Signed URLs for the run's order and files, and for its result. */
  createTransfers(runId: string, body: TransfersRequest, options?: RequestOptions): Promise<Transfers> {
    return this.transport.json('POST', ['runs', runId, 'transfers'], { body, ...options });
  }

  downloadTransfer(url: string, options: RequestOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.transport.download(url, options);
  }

  /** Resolves to the hash to give `finishRun`. */
  async uploadResult(
    runId: string,
    token: string,
    body: Uint8Array<ArrayBuffer>,
    options?: RequestOptions,
  ): Promise<string> {
    const blob = { sha256: await sha256(body), bytes: body.length };
    const { upload } = await this.createTransfers(runId, { token, upload: blob }, options);
    if (upload) await this.transport.upload(upload.url, { headers: upload.headers, body, ...options });
    return blob.sha256;
  }

  finishRun(runId: string, body: FinishRequest, options?: RequestOptions): Promise<{ id: string }> {
    return this.transport.json('POST', ['runs', runId, 'finish'], { body, ...options });
  }
}
