import type { Agent, AgentCatalog, BuiltIns } from '../agents/catalog.js';
import type { AgentContext } from '../agents/context.js';
import { Permissions } from '../agents/permissions.js';
import { Inbox } from '../agents/team/inbox.js';
import { mindingEffects } from '../agents/tools/outside-effects.js';
import { openCopy, saveCopy } from '../agents/workplace.js';
import { runThroughCaches } from '../cache/cached-job.js';
import { ResponseCache } from '../cache/responses.js';
import { ProjectCache } from '../cache/store.js';
import { ContentStore } from '../core/contents.js';
import { Journal, JournalConflict, sealJournal, type Bill } from '../core/journal.js';
import { keys } from '../core/keys.js';
import { Lease } from '../core/lease.js';
import { readMailRows } from '../core/mail-rows.js';
import { readDispatch, reportMessage } from '../core/messages.js';
import { Library } from '../definitions/library.js';
import { addressOf, type Dispatch } from '../domain/dispatch.js';
import type { Outcome, Report } from '../domain/report.js';
import { isRelease } from '../domain/subtask.js';
import { messageOf, MusterError } from '../errors.js';
import type { LazyHost } from '../integrations/host.js';
import type { McpHost } from '../mcp/link.js';
import { McpSessions } from '../mcp/sessions.js';
import type { CheckRunner } from '../ports/checks.js';
import type { Ports } from '../ports/index.js';
import type { Models } from '../ports/models.js';
import type { TaskRef } from '../ports/storage.js';
import { choiceFor, runnerModel } from '../runners/choice.js';
import { writeOffOpenHold } from '../runners/hold.js';
import { withIds } from '../telemetry/ids.js';
import type { WebSettings } from '../web/settings.js';
import { runWorkflowStep, type AgentDispatch } from '../workflows/run-step.js';
import { Execution, Halt } from './execution.js';
import { JOBS } from './jobs/index.js';
import { MeteredModel } from './metered-model.js';
import { Supervision, type Invocation, type WatchLease } from './supervision.js';

export interface WorkerDependencies {
  readonly ports: Ports;
  readonly models: Models;
  readonly checks: CheckRunner;
  readonly agents: BuiltIns;
  readonly allowHosts: readonly string[];
  /** Default: no service is configured. */
  readonly web?: WebSettings;
  /** Default: MCP servers get no secrets, and none can be a command. */
  readonly mcp?: McpHost;
  /** For the publisher role. */
  readonly integrations?: LazyHost | undefined;
  /** How often a worker looks at its lease, and so how soon it notices a cancel, unless it is told. Default: 2,000. */
  readonly leasePollMs?: number;
  readonly watchLease?: WatchLease;
}

/** A delivery sees the agents and templates that its task has pinned. */
type Pinned = Omit<WorkerDependencies, 'agents'> & { readonly agents: AgentCatalog };

interface Ending extends Bill {
  readonly outcome: Outcome;
}

/** Runs dispatches, for any role. It throws only when a redelivery could help. */
export function createWorker(
  dependencies: WorkerDependencies,
): (body: string, invocation: Invocation) => Promise<void> {
  const store = new ContentStore(dependencies.ports.blobs);
  const library = new Library(dependencies.ports.blobs, dependencies.agents);
  return async (body, invocation) => {
    const { task, dispatch } = await readDispatch(store, body);
    const { subtask_id, execution_id } = dispatch;
    const logger = withIds(dependencies.ports.logger, { ...task, subtask_id, execution_id });
    const agents = library.catalog(task.project, dispatch.definitions);
    await new Delivery(
      { ...dependencies, agents, ports: { ...dependencies.ports, logger } },
      store,
      task,
      dispatch,
    ).run(invocation);
  };
}

/** One delivery of one dispatch. */
class Delivery {
  constructor(
    private readonly dependencies: Pinned,
    private readonly store: ContentStore,
    private readonly task: TaskRef,
    private readonly dispatch: Dispatch,
  ) {}

  async run(invocation: Invocation): Promise<void> {
    const { ports, leasePollMs = 2_000, watchLease } = this.dependencies;
    const lease = new Lease(
      ports,
      keys.lease(this.task.project, this.dispatch.execution_id),
      this.dispatch.generation,
    );
    const standing = await lease.claim();
    if (standing === 'taken') return;

    const supervision = new Supervision(ports, lease, invocation, leasePollMs, watchLease);
    supervision.standing = standing;
    try {
      const ending = await this.#runToEnding(supervision);
      if (ending) await this.#report({ type: 'ended', ...addressOf(this.dispatch), ...ending });
    } catch (error) {
      await lease.release(messageOf(error)).catch(() => undefined);
      throw error;
    } finally {
      supervision.end();
    }
  }

  /** Resolves to undefined if a later worker has taken over, and will do the reporting. */
  async #runToEnding(supervision: Supervision): Promise<Ending | undefined> {
    const { records } = this.dependencies.ports;
    const { project } = this.task;
    const place = [records, this.store.of(project), project, this.dispatch.execution_id] as const;

    while (supervision.standing === 'held') {
      try {
        const journal = await Journal.open(...place);
        const outcome = await this.#resume(journal, supervision);
        if (outcome) return { outcome, ...journal.bill };
      } catch (error) {
        if (!(error instanceof JournalConflict)) throw error;
        // Either this worker is stale, or one that is has just written a step, which is as good as its own.
        await supervision.checkLease();
      }
    }
    return supervision.standing === 'revoked'
      ? { outcome: { kind: 'stopped' }, ...(await sealJournal(...place)) }
      : undefined;
  }

  async #resume(journal: Journal, supervision: Supervision): Promise<Outcome | undefined> {
    const { generation } = this.dispatch;
    const last = journal.entries.at(-1);
    if (
      last?.type === 'end' &&
      (last.generation >= generation || ['failed', 'stopped'].includes(last.outcome.kind))
    ) {
      return last.outcome;
    }
    // A worker that stalled before reading the journal must not write off its successor's call.
    if (last) await supervision.checkLease();
    if (supervision.standing !== 'held') return undefined;
    await journal.writeOffOpenCall();

    const outcome = await this.#follow(journal, supervision).catch((error: unknown) =>
      mindingEffects(outcomeOf(error, supervision.signal), journal.entries),
    );
    if (outcome.kind === 'stopped') return undefined;
    if (outcome.kind !== 'completed') {
      await journal.writeOffOpenCall();
      if (outcome.kind === 'failed')
        await writeOffOpenHold(journal, this.dependencies.ports.records, this.task.project);
      await journal.append({ type: 'end', generation, outcome });
    }
    return outcome;
  }

  /** A workflow's step may be settled with no agent. */
  async #follow(journal: Journal, supervision: Supervision): Promise<Outcome> {
    const { task, dispatch } = this;
    const hasBegun = journal.entries.some(({ type }) => type !== 'end');
    const step = await runWorkflowStep(
      { ...this.dependencies, task, dispatch, contents: this.store.of(task.project) },
      hasBegun,
    );
    return 'outcome' in step ? step.outcome : this.#work(step.dispatch, journal, supervision);
  }

  async #work(dispatch: AgentDispatch, journal: Journal, supervision: Supervision): Promise<Outcome> {
    const { ports, models, agents } = this.dependencies;
    const { task } = this;
    const agent = await agents.get(dispatch.agent);
    const modelName = modelNameOf(agent, dispatch, models);
    await this.#report({
      type: 'started',
      ...addressOf(this.dispatch),
      model: modelName || null,
    });

    const seconds = dispatch.timeout_seconds ?? agent.timeout_seconds;
    supervision.haltAfter(seconds * 1_000 - journal.workedMs, {
      kind: 'failed',
      error: `Timed out after ${seconds} seconds.`,
      retryable: true,
    });

    const contents = this.store.of(task.project);
    const execution = new Execution({
      task,
      dispatch,
      contents,
      journal,
      clock: ports.clock,
      signal: supervision.signal,
      isClosing: supervision.isClosing,
      flush: () => ports.flush(),
      report: (report) => this.#report(report),
    });
    const context = await this.#contextFor(execution, agent, modelName);
    const job = runThroughCaches(JOBS[dispatch.kind], context, journal);
    const { output, ...products } = await job.finally(() => context.mcp.close());
    const saved = await saveCopy(context, output);
    return { kind: 'completed', output: await contents.putText(output), ...saved, ...products };
  }

  async #contextFor(execution: Execution, agent: Agent, modelName: string): Promise<AgentContext> {
    const { ports, models, agents, checks, allowHosts, web = {} } = this.dependencies;
    const { task, dispatch, contents, signal } = execution;
    const principals = await Promise.all(dispatch.team.principals.map((name) => agents.get(name)));
    const permissions = new Permissions([agent, ...principals]);
    const copy = await openCopy(contents, agent, permissions, dispatch);
    const fallbacks = (agent.fallback_models ?? models.fallbacks ?? []).filter((name) => name !== modelName);
    const cache = new ProjectCache(ports, contents, task.project);
    const responses = dispatch.caching?.responses ? new ResponseCache(cache, execution) : undefined;
    const model = new MeteredModel(ports, models, execution, [modelName, ...fallbacks], responses);
    const phrase = await agents.phrases();
    const mcp = new McpSessions({
      records: ports.records,
      project: task.project,
      allowHosts,
      host: this.dependencies.mcp,
      signal,
    });
    return {
      execution,
      agent,
      principals,
      permissions,
      agents,
      phrase,
      model,
      copy,
      inbox: new Inbox(execution, agent, (after, limit) =>
        readMailRows(ports.records, contents, task, after, limit),
      ),
      checks,
      allowHosts,
      web,
      mcp,
      integrations: dispatch.role === 'publisher' ? this.dependencies.integrations : undefined,
      cache,
      storage: ports,
      history: [],
    };
  }

  async #report(report: Report): Promise<void> {
    await this.dependencies.ports.queues.send('reports', [
      await reportMessage(this.store, this.task, report),
    ]);
  }
}

/** Empty for the jobs that call no model, so that they do not fail for want of one. */
function modelNameOf(agent: Agent, dispatch: AgentDispatch, models: Models): string {
  if (isRelease(dispatch) || dispatch.kind === 'baseline') return '';
  const outside = choiceFor(agent, dispatch.kind);
  return outside
    ? runnerModel(outside.program, outside.model)
    : models.resolve({ role: agent.role, model: dispatch.model ?? agent.model });
}

/** Faults of the work end the dispatch. Faults of the platform are thrown on, for the queue to redeliver. */
function outcomeOf(error: unknown, signal: AbortSignal): Outcome {
  if (error instanceof Halt) return error.outcome;
  if (error instanceof JournalConflict) throw error;
  if (signal.aborted && signal.reason instanceof Halt) return signal.reason.outcome;
  if (!(error instanceof MusterError) || error.code === 'unavailable') throw error;
  return { kind: 'failed', error: error.message, retryable: error.retryable };
}
