/** What tools make of a change, for its reviewer. */
import { describeProject } from '../analysis/conventions.js';
import { isLockfile, isManifest, releasesOf, type Release } from '../analysis/dependencies.js';
import { CloneSearch } from '../analysis/duplication.js';
import { lint, lintScan, newIn } from '../analysis/lint.js';
import { counted, describeScans, notRun, scanOf } from '../analysis/scan.js';
import { isCode, type Source } from '../analysis/source.js';
import type { Scan } from '../domain/evidence.js';
import { MusterError } from '../errors.js';
import type { AgentContext } from './context.js';
import { suppliedVersions } from './project-checks.js';
import { filesWhere, fitting, readTexts, visitTexts, type Files } from './texts.js';

const MAX_MEASURED_BYTES = 1_000_000;
const MAX_SEARCHED_BYTES = 50_000_000;
const MAX_MANIFEST_BYTES = 200_000;

export async function projectKind(context: AgentContext): Promise<string> {
  const manifests = filesWhere(context, isManifest).toSorted(
    ([a], [b]) => a.split('/').length - b.split('/').length,
  );
  return describeProject(
    [...context.copy.files.keys()],
    await readTexts(context, fitting(manifests, MAX_MANIFEST_BYTES)),
  );
}

/** Copies that the change did not touch are not its author's. */
async function duplicationIn(
  context: AgentContext,
  after: readonly Source[],
  before: readonly Source[],
): Promise<Scan> {
  if (after.length === 0)
    return notRun('duplication', 'There is no JavaScript, TypeScript or Python to measure.');
  const texts = new Map(after.map(({ path, text }) => [path, text]));
  const search = new CloneSearch(after);
  const others = filesWhere(context, (path) => isCode(path) && !texts.has(path));
  await visitTexts(context, fitting(others, MAX_SEARCHED_BYTES), (other) => search.consider(other));

  const occurrences = (text: string | undefined, part: string): number => (text ?? '').split(part).length - 1;
  return search.scan(({ path, first, last }) => {
    const part = (texts.get(path) ?? '')
      .split('\n')
      .slice(first - 1, last)
      .join('\n');
    return (
      occurrences(texts.get(path), part) > occurrences(before.find((old) => old.path === path)?.text, part)
    );
  });
}

async function codeScans(context: AgentContext, changed: ReadonlySet<string>): Promise<Scan[]> {
  const all = filesWhere(context, (path) => changed.has(path) && isCode(path));
  const measured = fitting(all, MAX_MEASURED_BYTES);
  const supplied = await suppliedVersions(context);
  const after = await readTexts(context, measured);
  const before = await readTexts(
    context,
    measured.flatMap(([path]) => {
      const old = supplied.get(path);
      return old ? [[path, old] as const] : [];
    }),
  );

  const found = newIn(await lint(after), await lint(before));
  const tooMany = all
    .filter((file) => !measured.includes(file))
    .map(([path]) => `${path} (the change is too large)`);
  const lints = { ...found, skipped: [...found.skipped, ...tooMany] };
  return [
    lintScan('complexity', lints),
    await duplicationIn(context, after, before),
    lintScan('insecure_patterns', lints),
  ];
}

const idOf = ({ ecosystem, name, version }: Release): string => `${ecosystem} ${name} ${version}`;

async function releasesIn(context: AgentContext, files: Files): Promise<Map<string, Release>> {
  const releases: Release[][] = [];
  const naming = files.filter(([path]) => isLockfile(path) || isManifest(path));
  await visitTexts(context, naming, (source) => releases.push(releasesOf(source)));
  return new Map(
    releases
      .flat()
      .sort((a, b) => (a.path < b.path ? -1 : 1))
      .map((release) => [idOf(release), release]),
  );
}

async function advisoryScan(context: AgentContext): Promise<Scan> {
  const { execution, copy, web } = context;
  const name = 'vulnerable_dependencies';
  if (!web.MUSTER_OSV_URL) return notRun(name, 'No advisory source is configured. Set MUSTER_OSV_URL.');
  const releases = [...(await releasesIn(context, [...copy.files])).values()];
  if (releases.length === 0) return notRun(name, 'No lockfile or manifest pins a version.');
  const old = await releasesIn(context, [...(await suppliedVersions(context))]);
  // What the change brought in comes first, so that it is never cut from the findings.
  releases.sort((a, b) => Number(old.has(idOf(a))) - Number(old.has(idOf(b))));

  const { advisoriesFor } = await import('../web/advisories.js');
  try {
    const advisories = await advisoriesFor(releases, web.MUSTER_OSV_URL, execution.signal);
    const findings = releases.flatMap((release, index) => {
      const ids = advisories[index]?.join(', ');
      const origin = old.has(idOf(release)) ? 'there before the change' : 'brought in by the change';
      return ids
        ? [{ path: release.path, message: `${release.name} ${release.version}, ${origin}: ${ids}` }]
        : [];
    });
    return scanOf(name, `OSV, on ${counted(releases.length, 'version')}.`, findings);
  } catch (error) {
    execution.signal.throwIfAborted();
    if (!(error instanceof MusterError)) throw error;
    return notRun(name, error);
  }
}

/** One step, so that a resumed review neither measures again nor asks the advisory source twice. */
export async function measureChange(context: AgentContext, changed: readonly string[]): Promise<Scan[]> {
  const { execution } = context;
  const { scans } = await execution.step('tool', async () => {
    const found = [...(await codeScans(context, new Set(changed))), await advisoryScan(context)];
    return { scans: found, text: await execution.contents.putText(describeScans(found)) };
  });
  return scans;
}
