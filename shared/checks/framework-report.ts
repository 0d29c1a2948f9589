/** Reads what the sandbox recorded inside vitest, jest, mocha, pytest and unittest. */
import { z } from 'zod';
import type { FileReport, Report } from './evidence.js';
import type { ReportContext } from './node-report.js';
import { recordsIn } from './report-lines.js';
import { FRAMEWORKS, isFramework, PYTHON_RUNNERS } from './runners.js';

const runSchema = z.object({
  type: z.literal('run'),
  process: z.string(),
  runner: z.enum([...FRAMEWORKS, ...PYTHON_RUNNERS]),
});

const testSchema = z.object({ name: z.string(), outcome: z.enum(['passed', 'failed', 'skipped']) });

const resultsSchema = z.object({
  type: z.literal('results'),
  process: z.string(),
  files: z.array(z.object({ file: z.string(), finished: z.boolean(), tests: z.array(testSchema) })),
});

/**
 * One report for each runner of a step, however often it ran: in a workspace, one package may well have no
 * tests. Each run that began and brought no results adds a report with no files.
 */
export function readFrameworkReports(text: string, { toProjectPath }: ReportContext): Report[] {
  const records = recordsIn(text);
  const runs = records.flatMap((record) => runSchema.safeParse(record).data ?? []);
  const results = new Map(
    records
      .flatMap((record) => resultsSchema.safeParse(record).data ?? [])
      .map(({ process, files }) => [process, files]),
  );

  return [...new Set(runs.map(({ runner }) => runner))].flatMap((runner) => {
    const own = runs.filter((run) => run.runner === runner).map(({ process }) => results.get(process));
    const files = own
      .flatMap((reported) => reported ?? [])
      .map(({ file, finished, tests }): FileReport => {
        const path = toProjectPath(file);
        const located = tests.map((test) => ({ ...test, file: path }));
        return { path, finished, tests: located, owesTests: isFramework(runner) };
      });
    const lost = own.includes(undefined) ? [{ runner, files: undefined }] : [];
    return own.some(Boolean) ? [{ runner, files }, ...lost] : lost;
  });
}
