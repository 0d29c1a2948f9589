/** Finds packages' newest releases. It asks through the mirrors, so a token opens no page that an install could not. */
import { z } from 'zod';
import { forEachAtOnce } from '../concurrency.js';
import { excerpt } from '../domain/stored-text.js';
import { MusterError } from '../errors.js';
import { parseJson } from '../json.js';
import type { Latest, PackageName } from '../ports/checks.js';
import type { Mirror } from './gateway.js';
import { NpmMirror } from './npm-mirror.js';
import { PypiMirror } from './pypi-mirror.js';
import type { Registries } from './registries.js';
import type { Asking } from './upstream.js';

const AT_ONCE = 6;
const TIMEOUT_MS = 15_000;
const MAX_REASON_CHARACTERS = 300;
/** The short form that installers use, which every registry serves. */
const NPM_METADATA = 'application/vnd.npm.install-v1+json, application/json';
const LINK = /<a\b((?:"[^"]*"|[^">])*)>([^<]+)/g;
/** The version in the name of a wheel or an sdist, unless it is a pre-release. */
const FINAL_RELEASE = /-(\d+(?:\.\d+)*(?:\.post\d+)?)(?:-[^-]+-[^-]+-[^-]+\.whl|\.tar\.gz|\.zip)$/;
const UNKNOWN = { problem: 'The registry lists no release.' };

const npmSchema = z.object({
  'dist-tags': z.object({ latest: z.string().max(256) }),
  versions: z.record(z.string(), z.object({ deprecated: z.string().optional().catch(undefined) })),
});

async function pageOf(mirror: Mirror, path: string, asking: Asking): Promise<string> {
  // This would name a tarball.
  const answer = path.includes('/-/') ? undefined : await mirror.answer(path, asking);
  return typeof answer?.body === 'string' ? answer.body : '';
}

async function latestOf(
  { ecosystem, name }: PackageName,
  registries: Registries,
  signal: AbortSignal,
): Promise<Latest> {
  if (ecosystem === 'PyPI') {
    // A private index need not have PyPI's JSON API, but each has these pages.
    const page = await pageOf(new PypiMirror(registries.pypi), `/simple/${name}/`, {
      accept: 'text/html',
      signal,
    });
    const version = [...page.matchAll(LINK)]
      .filter(([, attributes = '']) => !attributes.includes('data-yanked'))
      .flatMap(([, , file = '']) => FINAL_RELEASE.exec(file.trim())?.[1] ?? [])
      .sort(new Intl.Collator('en', { numeric: true }).compare)
      .at(-1);
    return version === undefined ? UNKNOWN : { version };
  }
  const page = await pageOf(new NpmMirror(registries), `/${name}`, { accept: NPM_METADATA, signal });
  const { data } = npmSchema.safeParse(parseJson(page));
  if (!data) return UNKNOWN;
  const version = data['dist-tags'].latest;
  const reason = data.versions[version]?.deprecated;
  return { version, deprecated: reason && excerpt(reason, MAX_REASON_CHARACTERS) };
}

export async function lookUp(
  packages: readonly PackageName[],
  registries: Registries,
  signal: AbortSignal,
): Promise<Latest[]> {
  const answers: Latest[] = [];
  await forEachAtOnce(packages.entries(), AT_ONCE, async ([index, name]) => {
    const inTime = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
    answers[index] = await latestOf(name, registries, inTime).catch((error: unknown) => {
      signal.throwIfAborted();
      // Any other error may quote the registry's page, and that the request's headers.
      return {
        problem: error instanceof MusterError ? error.message : 'The registry gave no usable answer in time.',
      };
    });
  });
  return answers;
}
