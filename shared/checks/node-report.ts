/** Reads what the sandbox's probe and reporter recorded in the Node processes of one step. */
import { z } from 'zod';
import type { FileReport, Report } from './evidence.js';
import type { Project } from './project.js';
import { recordsIn } from './report-lines.js';
import { declaresNodeTests, isNamedAsTest } from './test-files.js';

const recordSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('started'),
    process: z.string(),
    role: z.enum(['runner', 'test_file', 'script']),
    file: z.string(),
  }),
  z.object({
    type: z.literal('test'),
    process: z.string(),
    outcome: z.enum(['passed', 'failed', 'skipped']),
    name: z.string(),
    file: z.string(),
  }),
  z.object({ type: z.enum(['drained', 'reported']), process: z.string() }),
]);

type ProbeRecord = z.infer<typeof recordSchema>;

export interface ReportContext {
  readonly project: Project;
  /** Turns a path or URL in the sandbox into a path of the project. */
  readonly toProjectPath: (location: string) => string;
  /** Whether the command asked for only some of the tests. */
  readonly isFiltered: boolean;
}

function recordsByProcess(text: string): ProbeRecord[][] {
  const processes = new Map<string, ProbeRecord[]>();
  for (const line of recordsIn(text)) {
    const record = recordSchema.safeParse(line).data;
    if (!record) continue;
    const records = processes.get(record.process) ?? [];
    records.push(record);
    processes.set(record.process, records);
  }
  return [...processes.values()];
}

function fileReportOf([start, ...records]: readonly ProbeRecord[], context: ReportContext): FileReport[] {
  if (start?.type !== 'started' || start.role === 'runner') return [];
  const { project, toProjectPath, isFiltered } = context;
  const path = toProjectPath(start.file);
  const tests = records
    .filter((record) => record.type === 'test')
    .map(({ name, outcome, file }) => ({ name, outcome, file: file ? toProjectPath(file) : path }));

  const declaresTests = declaresNodeTests(project, path);
  if (start.role === 'script' && tests.length === 0 && !declaresTests) return [];

  const has = (type: ProbeRecord['type']): boolean => records.some((record) => record.type === type);
  // A file that never starts the runner has no reporter to say that it finished.
  const finished = has('reported') || (tests.length === 0 && has('drained'));
  return [{ path, tests, finished, owesTests: !isFiltered && (declaresTests || isNamedAsTest(path)) }];
}

/** Undefined if no process used Node's test runner. */
export function readNodeReport(text: string, context: ReportContext): Report | undefined {
  const processes = recordsByProcess(text);
  const files = processes.flatMap((records) => fileReportOf(records, context));
  const runnerStarted = processes.some(([start]) => start?.type === 'started' && start.role === 'runner');
  return files.length > 0 || runnerStarted ? { runner: 'node:test', files } : undefined;
}
