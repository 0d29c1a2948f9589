import type { ProjectCache } from '../cache/store.js';
import type { Execution } from '../execution/execution.js';
import type { MeteredModel } from '../execution/metered-model.js';
import type { LazyHost } from '../integrations/host.js';
import type { McpSessions } from '../mcp/sessions.js';
import type { CheckRunner } from '../ports/checks.js';
import type { Ports } from '../ports/index.js';
import type { WebSettings } from '../web/settings.js';
import type { WorkingCopy } from '../workspace/working-copy.js';
import type { Agent, AgentCatalog, Phrasebook } from './catalog.js';
import type { Permissions } from './permissions.js';
import type { Inbox } from './team/inbox.js';
import type { ToolRecord } from './tools/tool.js';

/** What an agent has at hand during one execution. */
export interface AgentContext {
  readonly execution: Execution;
  readonly agent: Agent;
  /** The agents for which it works, its parent's first. Their bounds hold for it too. */
  readonly principals: readonly Agent[];
  readonly permissions: Permissions;
  readonly agents: AgentCatalog;
  readonly phrase: Phrasebook;
  readonly model: MeteredModel;
  readonly copy: WorkingCopy;
  readonly inbox: Inbox;
  readonly checks: CheckRunner;
  /** In AWS it reaches only `AGENT_PARTITIONS`. */
  readonly storage: Pick<Ports, 'records' | 'clock'>;
  /** Private or loopback hosts that tools may reach. */
  readonly allowHosts: readonly string[];
  readonly web: WebSettings;
  readonly mcp: McpSessions;
  /** Only the publisher role has them. */
  readonly integrations?: LazyHost | undefined;
  readonly cache: ProjectCache;
  /** What its tools have done so far. A resumed execution builds it again from the journal. */
  readonly history: ToolRecord[];
}
