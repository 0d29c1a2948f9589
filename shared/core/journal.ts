import type { Reuse } from '../cache/responses.js';
import type { Denial } from '../domain/denial.js';
import type { Outcome } from '../domain/report.js';
import { addSandboxUse, type SandboxUse } from '../domain/sandbox-use.js';
import { addUsage, NO_USAGE, type Usage } from '../domain/usage.js';
import type { Turn } from '../execution/turn.js';
import type { Records } from '../ports/storage.js';
import { writeOffOpenHold, type Hold } from '../runners/hold.js';
import type { Contents } from './contents.js';
import { keys } from './keys.js';
import { readable, versioned } from './versions.js';

export type StepName =
  | 'advice'
  | 'cache'
  | 'prompt'
  | 'tool'
  | 'answer'
  | 'check'
  | 'permission'
  | 'intent'
  | 'tools'
  | 'wait'
  | 'mail'
  | 'compaction';

export type JournalEntry =
  /** A model call is about to be made. If no `result` follows, it is charged `reservation`. */
  | {
      type: 'call';
      model: string;
      reservation: Usage;
      max_output_tokens: number;
      cut_bytes: number;
      turn?: Turn;
    }
  /** A runner is about to be offered work. Unlike a call, it stays open from one dispatch to the next. */
  | Hold
  /** How that call or run ended. A null value means that nobody knows. */
  | { type: 'result'; usage: Usage; model?: string; duration_ms: number; value: unknown; reused?: Reuse }
  /** Anything else that must not be done twice: the prompt, a tool's result, an answer, a check. */
  | { type: 'step'; name: StepName; duration_ms: number; sandbox?: SandboxUse; value: unknown }
  /** A dispatch ended here without completing. Taking up a step also shuts out any stale worker. */
  | { type: 'end'; generation: number; outcome: Outcome };

export interface Bill {
  readonly usage: Usage;
  readonly model: string | null;
  /** Absent if there were none. */
  readonly denials?: Denial[];
  readonly sandbox?: SandboxUse;
}

/** Another worker wrote this step first. */
export class JournalConflict extends Error {}

export function readEntries(bodies: readonly string[], contents: Contents): Promise<JournalEntry[]> {
  return Promise.all(
    bodies.map(async (body) => readable(await contents.unpack(body), 'journal entry') as JournalEntry),
  );
}

function denialIn(entry: JournalEntry): Denial[] {
  if (entry.type !== 'step' || entry.name !== 'tool') return [];
  const { tool, denial } = entry.value as { tool: string; denial?: Omit<Denial, 'tool'> };
  return denial ? [{ tool, ...denial }] : [];
}

/** An execution's steps, each written once before it is acted on. Any worker can resume from them. */
export class Journal {
  private constructor(
    private readonly records: Records,
    private readonly contents: Contents,
    private readonly partition: string,
    private readonly written: JournalEntry[],
  ) {}

  static async open(
    records: Records,
    contents: Contents,
    project: string,
    executionId: string,
  ): Promise<Journal> {
    const partition = keys.journal(project, executionId);
    const bodies = (await records.query(partition)).map(({ body }) => body);
    return new Journal(records, contents, partition, await readEntries(bodies, contents));
  }

  get entries(): readonly JournalEntry[] {
    return this.written;
  }

  /** What the calls that have a result cost, which only ever grows, and the model behind the latest. */
  get bill(): Bill {
    let bill: Bill = { usage: NO_USAGE, model: null };
    let model: string | null = null;
    for (const entry of this.written) {
      if (entry.type === 'call') model = entry.model;
      if (entry.type === 'result' && entry.usage.calls > 0)
        bill = { ...bill, usage: addUsage(bill.usage, entry.usage), model: entry.model ?? model };
      if (entry.type === 'step' && entry.sandbox)
        bill = { ...bill, sandbox: addSandboxUse(bill.sandbox, entry.sandbox) };
    }
    const denials = this.written.flatMap(denialIn);
    return denials.length > 0 ? { ...bill, denials } : bill;
  }

  get workedMs(): number {
    return this.written.reduce((sum, entry) => sum + ('duration_ms' in entry ? entry.duration_ms : 0), 0);
  }

  async append(entry: JournalEntry): Promise<void> {
    const sort = String(this.written.length).padStart(5, '0');
    const body = await this.contents.pack(versioned(entry));
    if (!(await this.records.put({ partition: this.partition, sort, version: 1, body })))
      throw new JournalConflict();
    this.written.push(entry);
  }

  /** Closes a call that a dead worker left open. The provider may have done the work, so it is charged in full. */
  async writeOffOpenCall(): Promise<void> {
    const last = this.written.at(-1);
    if (last?.type === 'call')
      await this.append({ type: 'result', usage: last.reservation, duration_ms: 0, value: null });
  }
}

/** Ends a revoked execution for good, and resolves to all that it cost. */
export async function sealJournal(
  records: Records,
  contents: Contents,
  project: string,
  executionId: string,
): Promise<Bill> {
  for (;;) {
    try {
      const journal = await Journal.open(records, contents, project, executionId);
      const last = journal.entries.at(-1);
      if (last?.type === 'end' && last.outcome.kind === 'stopped') return journal.bill;
      await journal.writeOffOpenCall();
      await writeOffOpenHold(journal, records, project);
      await journal.append({ type: 'end', generation: 0, outcome: { kind: 'stopped' } });
      return journal.bill;
    } catch (error) {
      if (!(error instanceof JournalConflict)) throw error;
    }
  }
}
