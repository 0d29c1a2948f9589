import { suppliedVersions } from '../../agents/project-checks.js';
import { publicUsage } from '../../core/public-events.js';
import { objectionTo } from '../../domain/evidence.js';
import { PathSet } from '../../domain/paths.js';
import { MusterError } from '../../errors.js';
import { MANIFEST_VERSION, type Manifest } from '../../packages/manifest.js';
import { visitFiles } from '../../workspace/files.js';
import { hashOfFiles, sortedByPath } from '../../workspace/workspace.js';
import type { Job } from './job.js';

/** Builds the ZIP. It applies the gate's rule once more, to the very files that go in. */
export const release: Job = async (context) => {
  const {
    execution: { dispatch, contents },
    copy,
  } = context;
  const files_sha256 = hashOfFiles(copy.files);
  const evidence = dispatch.release;
  const paths = new PathSet();
  // Not even an override releases files that could not be unpacked.
  const clash = [...copy.files.keys()]
    .map((path) => paths.add(path))
    .find((problem) => problem !== undefined);
  const objection = clash ?? (evidence && objectionTo(files_sha256, evidence));
  if (!evidence?.validation || objection) {
    throw new MusterError(
      'agent_failed',
      `The files cannot be released: ${objection ?? 'there is no evidence'}.`,
    );
  }

  const { validation, override } = evidence;
  const { checks, findings } = validation;
  const assurance = override ? 'overridden' : validation.assurance;
  const { input_tokens, output_tokens, cost_usd, unpriced_calls } = publicUsage(evidence.usage);
  const [{ writePackage }, { historyOf }] = await Promise.all([
    import('../../packages/zip.js'),
    import('../../packages/history.js'),
  ]);
  const history =
    dispatch.source &&
    (await historyOf(contents, await suppliedVersions(context), evidence.checkpoints, copy.files));
  const manifest: Manifest = {
    version: MANIFEST_VERSION,
    goal: dispatch.goal,
    assurance,
    files_sha256,
    files: sortedByPath(copy.files).map(([path, { hash, bytes, executable }]) => ({
      path,
      sha256: hash,
      bytes,
      executable,
    })),
    checks: checks.map(({ duration_ms, usage, ...check }) => ({ ...check, files_sha256 })),
    tests: validation.tests,
    scans: [...validation.scans, ...(evidence.review?.scans ?? [])],
    source: history && { commit: dispatch.source?.commit ?? null, ...history.source },
    review: evidence.review && { ...evidence.review, scans: undefined },
    override: override && { ...override, findings },
    approved_by_person: evidence.approved_by_person,
    authors: [...evidence.authors],
    models: evidence.models,
    usage: { input_tokens, output_tokens, cost_usd, unpriced_calls },
  };

  const zip = await writePackage(manifest, async (add) => {
    await visitFiles(contents, copy.files, add);
    for (const patch of history?.patches ?? []) await add(patch);
  });
  const sha256 = await contents.put(zip);
  return {
    output: (history?.source.changes ?? manifest.files).map(({ path }) => path).join('\n'),
    package: { sha256, bytes: zip.length, assurance },
  };
};
