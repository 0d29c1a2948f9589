import { unzipSync } from 'fflate';
import type { Task } from '../../../shared/domain/task.js';
import { sha256 } from '../../../shared/hash.js';
import { MANIFEST_PATH } from '../../../shared/packages/manifest.js';
import { hashOfFiles } from '../../../shared/workspace/workspace.js';
import { draftsIn, textOf } from '../actors/drafts.js';
import { isRefused } from '../actors/person.js';
import type { Run } from './run.js';
import type { Witness } from './witness.js';

/** Opens every ZIP in the blob store, released or not, and asks the sandbox, the model and the person about its files. */
export function* packagesAreProven(run: Run): Iterable<string> {
  const { witness } = run;
  for (const zip of witness.zips) yield* faultsOf(run, zip);

  const stored = witness.zips.map(({ bytes }) => sha256(bytes));
  for (const { task_id, status, released, graph, package: wanted } of witness.tasks) {
    const needsOne =
      status === 'completed' &&
      (wanted ?? graph.subtasks.some(({ wrote_files, origin }) => wrote_files && !origin));
    if ((released || needsOne) && !stored.includes(released?.sha256 ?? ''))
      yield `${task_id} has no package to show for its files.`;
  }
}

function* faultsOf(run: Run, zip: Witness['zips'][number]): Iterable<string> {
  const { [MANIFEST_PATH]: manifest, ...contents } = unzipSync(zip.bytes);
  const { assurance } = JSON.parse(Buffer.from(manifest!).toString());
  const files = Object.entries(contents).map(([path, bytes]) => ({ path, bytes }));
  const hash = hashOfFiles(
    new Map(
      files.map(({ path, bytes }) => [path, { hash: sha256(bytes), bytes: bytes.length, executable: false }]),
    ),
  );
  const task = run.witness.tasks.find(({ graph }) =>
    graph.subtasks.some(({ executions }) => executions.some(({ id }) => id === zip.execution_id)),
  )!;
  const personSent = (name: string): boolean =>
    run.commands.some(
      (command) =>
        command.name === name &&
        command.task_id === task.task_id &&
        command.files_sha256 === hash &&
        command.sentStep < zip.step &&
        !isRefused(command),
    );

  if (assurance === 'overridden') {
    if (!personSent('override')) yield 'No person overrode the gate for the packaged files.';
    return;
  }
  if (task.approvals.includes('package') && !personSent('package_approval'))
    yield 'No person approved the packaged files.';
  const hasCode = files.some(({ path }) => path.endsWith('.mjs'));
  if (hasCode && task.checks.length === 0 && !task.allow_unchecked) yield 'Code was packaged with no checks.';
  yield* lackOfProof(run, task, textOf(files));
}

/** A fork may rest on the evidence of the tasks that it comes from. */
function lineageOf(witness: Witness, { task_id, forked_from }: Task): string[] {
  return [task_id, ...(forked_from ? lineageOf(witness, witness.taskAt(forked_from.task_id)!) : [])];
}

function* lackOfProof({ witness }: Run, task: Task, files: string): Iterable<string> {
  const lineage = lineageOf(witness, task);
  const passes = witness.checkRuns.filter(
    (run) => lineage.includes(run.task_id) && run.files === files && run.passed,
  );
  for (const { name } of task.checks) {
    if (!passes.some((run) => run.name === name))
      yield `The check "${name}" never passed on the packaged files.`;
  }

  // An execution's first request is the one that cannot have been cut to fit the context.
  const wholeBrief = (execution: string): string =>
    witness.calls.find(({ request }) => request.attribution.execution === execution)!.request.messages[1]!
      .content;
  const isApproved = witness.calls.some(
    ({ approves, request: { attribution, messages } }) =>
      approves &&
      lineage.includes(attribution.task) &&
      messages[1]!.content === wholeBrief(attribution.execution) &&
      draftsIn(messages[1]!.content) === draftsIn(files),
  );
  if (!isApproved) yield 'No reviewer saw the packaged files whole and approved them.';
}
