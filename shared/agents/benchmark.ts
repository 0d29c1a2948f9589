import { notRun, scanOf } from '../analysis/scan.js';
import type { Scan } from '../domain/evidence.js';
import { loadFiles } from '../workspace/files.js';
import type { AgentContext } from './context.js';
import { ownCheck, runJournaled, suppliedVersions, type Run } from './project-checks.js';
import { cutMiddle } from './shrink.js';

const NAME = 'benchmark';
const ROUNDS = 3;
/** A smaller slowdown cannot be told from the noise of a shared machine. */
const SLOWER = { factor: 1.2, ms: 100 };
const MAX_OUTPUT_CHARACTERS = 600;

const fastestOf = (runs: readonly Run[]): Run =>
  runs.reduce((best, run) => (run.duration_ms < best.duration_ms ? run : best));

/**
 * Times the user's benchmark on the supplied files and on the changed ones. The runs alternate and the
 * fastest of each counts, which leaves out installing and most noise. It needs a role with the sandbox.
 */
export async function timeBenchmark(context: AgentContext): Promise<Scan | undefined> {
  const {
    execution: { contents, dispatch },
    copy,
  } = context;
  if (!dispatch.benchmark) return undefined;
  const check = ownCheck(context, NAME, dispatch.benchmark);
  const versions = { before: await suppliedVersions(context), after: copy.files };
  const runs: Record<keyof typeof versions, Run[]> = { before: [], after: [] };
  const command = `\`${check.command.join(' ')}\``;

  for (let round = 0; round < ROUNDS; round++) {
    for (const side of ['before', 'after'] as const) {
      const run = await runJournaled(context, check, await loadFiles(contents, versions[side]), {
        isCommand: true,
      });
      if (!run.passed)
        return notRun(NAME, `${command} failed ${side} the change: ${run.reason ?? ''} ${run.output}`.trim());
      runs[side].push(run);
    }
  }

  const [before, after] = [fastestOf(runs.before), fastestOf(runs.after)];
  const timing = `${before.duration_ms} ms before the change and ${after.duration_ms} ms after`;
  const isSlower =
    after.duration_ms > Math.max(before.duration_ms * SLOWER.factor, before.duration_ms + SLOWER.ms);
  const printed = Object.entries({ before, after }).flatMap(([side, { output }]) =>
    output.trim() ? [`\nIt printed ${side}: ${cutMiddle(output.trim(), MAX_OUTPUT_CHARACTERS)}`] : [],
  );
  const detail = `${command} took ${timing}, at best of ${ROUNDS}.${printed.join('')}`;
  return scanOf(NAME, detail, isSlower ? [{ path: null, message: `It became slower: ${timing}.` }] : []);
}
