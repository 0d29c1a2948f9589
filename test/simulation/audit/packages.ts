import { unzipSync } from 'fflate';
import type { Task } from '../../../shared/domain/task.js';
import { MANIFEST_PATH } from '../../../shared/packages/manifest.js';
import { draftsIn, textOf } from '../actors/drafts.js';
import type { Run } from './run.js';

const isZip = (bytes: Uint8Array): boolean => bytes[0] === 0x50 && bytes[1] === 0x4b;

/** Opens every ZIP in the blob store, released or not, and asks the sandbox and the model about its files. */
export function* packagesAreProven(run: Run): Iterable<string> {
  const { storage, witness } = run;
  const packages = [...storage.blobs].filter(([, bytes]) => isZip(bytes));
  for (const [, zip] of packages) {
    const { [MANIFEST_PATH]: manifest, ...contents } = unzipSync(zip);
    const { goal } = JSON.parse(Buffer.from(manifest!).toString());
    const files = Object.entries(contents).map(([path, bytes]) => ({ path, bytes }));
    const task = witness.tasks.find((candidate) => candidate.goal === goal)!;
    const hasCode = files.some(({ path }) => path.endsWith('.mjs'));
    if (hasCode && task.checks.length === 0 && !task.allow_unchecked)
      yield 'Code was packaged with no checks.';
    yield* lackOfProof(run, task, textOf(files));
  }

  for (const { task_id, status, released, graph, package: wanted } of witness.tasks) {
    const needsOne =
      status === 'completed' && (wanted ?? graph.subtasks.some(({ wrote_files }) => wrote_files));
    if ((released || needsOne) && !packages.some(([key]) => released && key.endsWith(released.sha256)))
      yield `${task_id} has no package to show for its files.`;
  }
}

function* lackOfProof({ witness }: Run, { task_id, checks }: Task, files: string): Iterable<string> {
  const passes = witness.checkRuns.filter(
    (run) => run.task_id === task_id && run.files === files && run.passed,
  );
  for (const { name } of checks) {
    if (!passes.some((run) => run.name === name))
      yield `The check "${name}" never passed on the packaged files.`;
  }

  // An execution's first request is the one that was not cut to fit the context.
  const shownTo = (execution: string): string =>
    witness.calls.find(({ request }) => request.attribution.execution === execution)!.request.messages[1]!
      .content;
  const isApproved = witness.calls.some(
    ({ approves, request: { attribution } }) =>
      approves &&
      attribution.task === task_id &&
      draftsIn(shownTo(attribution.execution)) === draftsIn(files),
  );
  if (!isApproved) yield 'No reviewer approved the packaged files.';
}
