/** Who changed what. An entry is written before its change, so that no crash can hide one, and completed after it. */
import { keys } from '../core/keys.js';
import { readPage, type Page, type PageQuery } from '../core/pages.js';
import { decodeRecord, encodeRecord } from '../core/versions.js';
import type { TaskEvent } from '../domain/events.js';
import type { Ports } from '../ports/index.js';
import type { Records, TaskRef } from '../ports/storage.js';
import type { Principal } from './api-keys.js';

export interface AuditEntry {
  readonly at: string;
  /** Null if it was an agent that acted. */
  readonly key: Pick<Principal, 'id' | 'name' | 'role' | 'via'> | null;
  readonly action: string;
  readonly target: Readonly<Record<string, string>>;
  readonly fields: Readonly<Record<string, unknown>>;
  /** The HTTP status. Null means that the process ended first, and the change may or may not have been made. */
  readonly status: number | null;
  readonly result_id: string | null;
}

export type Attempt = Pick<AuditEntry, 'action' | 'target'> & { readonly body: unknown };

/** Other text is people's own, and must go when its task is deleted. The log outlives that. */
const QUOTED_FIELDS = new Set(['name', 'role', 'expires_at', 'period', 'on_exhausted', 'model']);
const OMITTED = '[omitted]';
const MAX_DEPTH = 3;
const MAX_FIELDS = 20;

function summaryOf(value: unknown, field: string, depth: number): unknown {
  if (typeof value === 'string') return QUOTED_FIELDS.has(field) ? value : OMITTED;
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value) || depth === MAX_DEPTH ? OMITTED : fieldsOf(value, depth + 1);
}

function fieldsOf(body: unknown, depth = 0): Record<string, unknown> {
  const entries = Object.entries(body ?? {}).slice(0, MAX_FIELDS);
  return Object.fromEntries(
    entries.map(([field, value]) => [field.slice(0, 100), summaryOf(value, field, depth)]),
  );
}

/** Records an attempt in a project's log, and resolves to the function that adds how it ended. */
export async function beginAudit(
  { records, clock }: Pick<Ports, 'records' | 'clock'>,
  project: string,
  { id, name, role, via }: Principal,
  { action, target, body }: Attempt,
): Promise<(status: number, resultId?: string) => Promise<void>> {
  const at = new Date(clock.now()).toISOString();
  const attempt = { at, key: { id, name, role, via }, action, target, fields: fieldsOf(body) };
  const write = (
    serial: number,
    version: number,
    outcome: Pick<AuditEntry, 'status' | 'result_id'>,
  ): Promise<boolean> => {
    const sort = `${at}#${String(serial).padStart(4, '0')}`;
    const entry: AuditEntry = { ...attempt, ...outcome };
    return records.put({ partition: keys.audit(project), sort, version, body: encodeRecord({ entry }) });
  };
  // Entries of the same millisecond each take the first number that is free.
  let serial = 0;
  while (!(await write(serial, 1, { status: null, result_id: null }))) serial += 1;
  return async (status, resultId) => {
    await write(serial, 2, { status, result_id: resultId ?? null });
  };
}

/**
 * Copies a commit's denials into the log, which agents cannot reach. Each has one place there, however often
 * this runs. The paths are a model's text, so they stay in the task's events.
 */
export async function auditDenials(
  records: Records,
  { project, task_id }: TaskRef,
  events: readonly TaskEvent[],
): Promise<void> {
  for (const event of events) {
    if (event.type !== 'execution.denied') continue;
    const { at, subtask_id, execution_id, number, agent, tool, reason, rule } = event;
    const entry: AuditEntry = {
      at,
      key: null,
      action: 'callTool',
      target: { task_id, subtask_id, execution_id },
      fields: { agent, tool, reason, rule },
      status: 403,
      result_id: null,
    };
    const sort = `${at}#${execution_id}#${String(number).padStart(4, '0')}`;
    await records.put({ partition: keys.audit(project), sort, version: 1, body: encodeRecord({ entry }) });
  }
}

/** Newest first. */
export function listAudit(records: Records, project: string, query: PageQuery): Promise<Page<AuditEntry>> {
  return readPage(
    records,
    keys.audit(project),
    query,
    ({ body }) => (decodeRecord(body) as { entry: AuditEntry }).entry,
  );
}
