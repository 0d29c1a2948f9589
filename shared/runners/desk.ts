/** The deployment's side of a runner's requests. */
import { randomBytes } from 'node:crypto';
import { beginAudit } from '../access/audit.js';
import type { Caller } from '../api/route.js';
import { blobKey } from '../core/contents.js';
import { closeRevoked } from '../core/recovery.js';
import { findSubtask } from '../domain/graph.js';
import { openExecution } from '../domain/subtask.js';
import { openEscalations, type Task } from '../domain/task.js';
import { NANO_PER_USD, NO_USAGE, type Usage } from '../domain/usage.js';
import { hasCode, MusterError } from '../errors.js';
import { priced } from '../execution/budget/funding.js';
import { sha256 } from '../hash.js';
import { eachOffer, type Offer } from './offers.js';
import { notePresence } from './presence.js';
import {
  RUNNER_LIMITS,
  type Claim,
  type FinishRequest,
  type HeartbeatRequest,
  type PollRequest,
  type Spent,
} from './protocol.js';
import { profileFor } from './routing.js';
import { CLAIM_MS, Runs, type Address, type Holder, type Run } from './runs.js';

/** A line that nobody can take is looked at now and then, since its task may have ended. */
const STALE_OFFER_MS = 3_600_000;

type HeldRun = Run & { readonly holder: Holder };

function isWanted(task: Task | undefined, { subtask_id, execution_id }: Address): task is Task {
  const subtask = task && findSubtask(task.graph, subtask_id);
  return subtask !== undefined && openExecution(subtask)?.id === execution_id;
}

/** The task may have moved on since it was read. */
function unlessTooLate(error: unknown): void {
  if (!hasCode(error, 'wrong_state', 'not_found')) throw error;
}

export class RunnerDesk {
  readonly #runs: Runs;

  constructor(private readonly caller: Caller) {
    this.#runs = new Runs(caller.ports.records, caller.project);
  }

  async poll(poll: PollRequest): Promise<Claim | null> {
    const { ports, project, key } = this.caller;
    await notePresence(ports, project, { ...poll, key_id: key.id });
    if (poll.runs.length >= poll.slots) return null;

    let mayTidy = true;
    for await (const { key: line, offer } of eachOffer(ports.records, project)) {
      const profile = profileFor(offer.needs, poll);
      if (profile === undefined) {
        if (!mayTidy || ports.clock.now() - offer.at_ms < STALE_OFFER_MS) continue;
        mayTidy = false;
      }
      const outcome = await this.#takeUp(offer, poll, profile);
      if (outcome !== 'kept') await ports.records.delete(line);
      if (typeof outcome === 'object') return outcome;
    }
    return null;
  }

  /** Throws unless the token is the one that the claim gave. */
  async requireHeld(runId: string, token: string): Promise<HeldRun> {
    const run = await this.#runs.get(runId);
    const holder = run?.holder;
    if (!run || holder?.token_sha256 !== sha256(token))
      throw new MusterError('not_found', `No run ${JSON.stringify(runId)} was claimed with this token.`);
    return { ...run, holder };
  }

  /** Resolves to whether the runner must stop. */
  async heartbeat(runId: string, { token, activity }: HeartbeatRequest): Promise<boolean> {
    const held = await this.requireHeld(runId, token);
    if (!isWanted(await this.#taskOf(held), held)) return true;
    const nowMs = this.caller.ports.clock.now();
    const run = await this.#runs.update(runId, ({ end, holder, limit_ms }) => {
      if (end || !holder || nowMs - (holder.started_ms ?? nowMs) > limit_ms) return undefined;
      const isFresh = holder.started_ms !== null && holder.expires_ms - nowMs > (CLAIM_MS * 2) / 3;
      if (isFresh && (activity ?? holder.activity) === holder.activity) return undefined;
      const news = { expires_ms: nowMs + CLAIM_MS, doubted: false, activity: activity ?? holder.activity };
      return { holder: { ...holder, ...news, started_ms: holder.started_ms ?? nowMs } };
    });
    return run?.end !== null;
  }

  /** The first outcome stands, so a repeat only wakes the subtask again. */
  async finish(runId: string, { token, outcome, spent, isolation }: FinishRequest): Promise<void> {
    const { ports, tasks } = this.caller;
    const held = await this.requireHeld(runId, token);
    const { subtask_id, execution_id, holder } = held;
    if (!held.end && 'result' in outcome) await this.#requireUploaded(outcome.result);

    const nowMs = ports.clock.now();
    const { model, complete } = spent;
    const usage = await this.#price(spent);
    const finish = {
      outcome,
      isolation,
      model,
      usage,
      complete,
      duration_ms: nowMs - (holder.started_ms ?? nowMs),
    };
    const run = await this.#runs.update(runId, ({ end }) => (end ? undefined : { end: finish }));
    if (run?.end === 'withdrawn')
      throw new MusterError(
        'wrong_state',
        'The claim has expired, or the work was cancelled, so the run takes no outcome.',
      );

    const task = await this.#taskOf(held);
    const revoked = task?.revoked.find((execution) => execution.execution_id === execution_id);
    if (task && revoked)
      await tasks.update(task, { reports: [await closeRevoked(tasks, ports, task, revoked)] });
    else if (isWanted(task, held))
      await tasks.update(task, { command: { type: 'wake', subtask_id, execution_id } }).catch(unlessTooLate);
  }

  async #requireUploaded(hash: string): Promise<void> {
    const { ports, project } = this.caller;
    const bytes = await ports.blobs.refresh(blobKey(project, hash));
    if (bytes === undefined || bytes > RUNNER_LIMITS.resultBytes)
      throw new MusterError(
        'invalid_input',
        `outcome.result: no result with the hash ${hash} has been uploaded.`,
      );
  }

  async #takeUp(
    offer: Offer,
    poll: PollRequest,
    profile: string | undefined,
  ): Promise<Claim | 'kept' | 'gone'> {
    const task = await this.#taskOf(offer);
    if (!isWanted(task, offer)) return 'gone';
    if (profile === undefined) return 'kept';
    if ('question' in offer) return this.#answer(task, offer, poll.name);
    return task.status === 'paused' ? 'kept' : ((await this.#claim(offer.run_id, poll, profile)) ?? 'gone');
  }

  /** The runner that a person was asked for has come. */
  async #answer(
    task: Task,
    { subtask_id, question }: Extract<Offer, { question: string }>,
    name: string,
  ): Promise<'kept' | 'gone'> {
    const asked = openEscalations(task).find(
      (one) => one.subtask_id === subtask_id && one.question === question,
    );
    // The worker's report may still be on its way.
    if (!asked) return findSubtask(task.graph, subtask_id)?.status === 'blocked' ? 'gone' : 'kept';
    const command = {
      type: 'resolve',
      escalation_id: asked.id,
      answer: `The runner "${name}" is online.`,
      by: 'muster',
    } as const;
    await this.caller.tasks.update(task, { command }).catch(unlessTooLate);
    return 'gone';
  }

  async #claim(run_id: string, { name, programs }: PollRequest, profile: string): Promise<Claim | undefined> {
    const { ports, project, key } = this.caller;
    const token = randomBytes(24).toString('hex');
    const program = programs.find((one) => one.name === profile);
    const holder: Holder = {
      token_sha256: sha256(token),
      profile,
      ran_on: {
        runner: name,
        key_id: key.id,
        program: program ? `${program.adapter} ${program.version}` : null,
      },
      expires_ms: ports.clock.now() + CLAIM_MS,
      started_ms: null,
      doubted: false,
      activity: null,
    };
    const run = await this.#runs.update(run_id, (open) => (open.end || open.holder ? undefined : { holder }));
    if (run?.holder?.token_sha256 !== holder.token_sha256) return undefined;
    const { task_id, subtask_id, order } = run;
    // Polls are too many for the audit log, so only one that is given work is in it.
    const attempt = { action: 'pollRunner', target: { task_id, subtask_id }, body: { name } };
    const concludeAudit = await beginAudit(ports, project, key, attempt);
    await concludeAudit(200, run_id);
    return { run_id, token, task_id, subtask_id, profile, order };
  }

  async #price({ input_tokens, output_tokens, cost_usd, model, complete }: Spent): Promise<Usage> {
    if (complete && input_tokens + output_tokens + (cost_usd ?? 0) === 0) return NO_USAGE;
    const counted = { input_tokens, output_tokens, calls: 1 };
    if (cost_usd !== null) return { ...counted, cost_nano_usd: Math.round(cost_usd * NANO_PER_USD) };
    return model === null
      ? { ...counted, cost_nano_usd: 0, unpriced_calls: 1 }
      : priced(this.caller.models, model, counted);
  }

  async #taskOf({ task_id }: Address): Promise<Task | undefined> {
    return (await this.caller.tasks.log.load({ project: this.caller.project, task_id }))?.task;
  }
}
