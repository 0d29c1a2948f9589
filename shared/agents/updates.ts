/** Which of a project's dependencies have newer versions. */
import semver from 'semver';
import { dependenciesOf, isManifest, pythonName, type Dependency } from '../analysis/dependencies.js';
import { excerpt } from '../domain/stored-text.js';
import type { Latest } from '../ports/checks.js';
import { readPackages } from './building.js';
import type { Phrasebook } from './catalog.js';
import type { AgentContext } from './context.js';
import { readTexts, type Files } from './texts.js';
import { listed } from './tools/commands.js';
import { tellingFaults, ToolError } from './tools/tool.js';

const MAX_LOOKED_UP = 60;

type Found = Exclude<Latest, { problem: string }>;

/** Paths, links and the repository's own packages are in no registry. */
const isFromRegistry = ({ ecosystem, range }: Dependency): boolean =>
  ecosystem === 'npm' ? semver.validRange(range) !== null : !range.startsWith('@');

function adviceOn({ ecosystem, name, path, range }: Dependency, latest: Found, phrase: Phrasebook): string[] {
  const deprecation = latest.deprecated
    ? [phrase('update_deprecated', { name, path, reason: latest.deprecated })]
    : [];
  const oldest =
    ecosystem === 'npm' ? semver.minVersion(range) : semver.coerce(/[=>]=?\s*([\d.]+)/.exec(range)?.[1]);
  const newest = semver.coerce(latest.version);
  if (oldest && newest && !semver.gt(newest, oldest)) return deprecation;

  const isAllowed = ecosystem === 'npm' ? semver.satisfies(latest.version, range) : !/==|<|~=/.test(range);
  const isBreaking = oldest && newest && !semver.satisfies(newest, `^${oldest.version}`);
  const risk = isAllowed ? phrase('update_in_range') : isBreaking ? phrase('update_breaking') : '';
  return [
    phrase('update_available', { name, path, range: range || '*', latest: latest.version }) + risk,
    ...deprecation,
  ];
}

async function declaredIn(
  context: AgentContext,
  files: Files,
  names: readonly string[],
): Promise<Dependency[]> {
  const own = new Set((await readPackages(context)).map(({ name }) => name));
  const manifests = await readTexts(
    context,
    files.filter(([path]) => isManifest(path)),
  );
  const declared = manifests
    .flatMap(dependenciesOf)
    .filter((one) => isFromRegistry(one) && !own.has(one.name));
  const isNamed = ({ name }: Dependency, given: string): boolean =>
    name === given || name === pythonName(given);
  const unknown = names.filter((given) => !declared.some((one) => isNamed(one, given)));
  if (unknown.length > 0)
    throw new ToolError(`No manifest takes ${excerpt(listed(unknown), 300)} from a registry.`);
  if (declared.length === 0) throw new ToolError('No manifest there takes a dependency from a registry.');
  return declared.filter((one) => names.length === 0 || names.some((given) => isNamed(one, given)));
}

export async function describeUpdates(
  context: AgentContext,
  files: Files,
  names: readonly string[],
): Promise<string> {
  const {
    execution: { task, signal },
    checks,
    phrase,
  } = context;
  const declared = await declaredIn(context, files, names);
  const keyOf = ({ ecosystem, name }: Dependency): string => `${ecosystem} ${name}`;
  const distinct = [...new Map(declared.map((one) => [keyOf(one), one])).values()];

  const packages = distinct.slice(0, MAX_LOOKED_UP);
  const answers = await tellingFaults(checks.lookUp({ task, packages }, signal), signal);
  const found = new Map<string, Found>();
  const faults = new Map<string, string[]>();
  for (const [index, dependency] of packages.entries()) {
    const answer = answers[index] ?? { problem: '' };
    if ('version' in answer) found.set(keyOf(dependency), answer);
    else faults.set(answer.problem, [...(faults.get(answer.problem) ?? []), dependency.name]);
  }

  const advice = declared.flatMap((dependency) => {
    const latest = found.get(keyOf(dependency));
    return latest ? [adviceOn(dependency, latest, phrase)] : [];
  });
  const current = advice.filter((lines) => lines.length === 0).length;
  return [
    ...advice.flat(),
    ...(current > 0 ? [phrase('updates_none', { count: current })] : []),
    ...[...faults].map(([reason, failed]) =>
      phrase('updates_unknown', { names: listed(failed.sort()), reason }),
    ),
    ...(distinct.length > MAX_LOOKED_UP
      ? [phrase('updates_more', { count: distinct.length - MAX_LOOKED_UP })]
      : []),
  ].join('\n');
}
