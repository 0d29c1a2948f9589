/** Looks for secrets that the work added. What the user's own files held before is not the agents' doing. */
import type { Finding, Scan } from '../domain/evidence.js';
import { messageOf } from '../errors.js';
import type { FileContent } from '../ports/checks.js';

export const SECRET_SCAN = 'secrets';
const OPTIONS: Readonly<Record<string, object>> = {
  '@secretlint/secretlint-rule-aws': { enableIDScanRule: true },
};

interface Leak {
  readonly kind: string;
  readonly text: string;
  readonly line: number;
}

export async function createScanner(): Promise<(file: FileContent | undefined) => Promise<Leak[]>> {
  const [{ lintSource }, { rules: recommended }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // It has no switch, keeps every mark for the life of the process, and searches them all at each new one.
  secretLintProfiler.mark = () => undefined;
  const rules = recommended
    // An agent could write the comment that turns the scan off.
    .filter(({ meta }) => meta.id !== '@secretlint/secretlint-rule-filter-comments')
    .map((rule) => ({ id: rule.meta.id, rule, options: OPTIONS[rule.meta.id] }));

  return async (file) => {
    if (!file) return [];
    // Without its NULs, the ASCII in a UTF-16 or binary file reads as text.
    const content = Buffer.from(file.bytes).toString('latin1').replaceAll('\0', '');
    const source = { content, filePath: file.path, contentType: 'text' } as const;
    const { messages } = await lintSource({ source, options: { config: { rules }, noPhysicFilePath: true } });
    return messages.map(({ messageId, range, loc, data }) => ({
      kind: messageId,
      // For some rules the range begins at the secret's label, and stops short of its end.
      text: Object.values(data ?? {}).find((part) => typeof part === 'string') ?? content.slice(...range),
      line: loc.start.line,
    }));
  };
}

/** `describe` words a finding. It is never given the secret itself. */
export async function scanForSecrets(
  changed: readonly FileContent[],
  originals: ReadonlyMap<string, FileContent>,
  describe: (leak: Omit<Leak, 'text'>) => string,
): Promise<Scan> {
  try {
    const leaksIn = await createScanner();
    const findings: Finding[] = [];
    for (const file of changed) {
      const known = new Set((await leaksIn(originals.get(file.path))).map(({ text }) => text));
      for (const { text, ...leak } of await leaksIn(file)) {
        if (!known.has(text)) findings.push({ path: file.path, message: describe(leak) });
      }
    }
    const detail = `secretlint read the files that changed: ${changed.length}.`;
    return { name: SECRET_SCAN, status: findings.length > 0 ? 'found' : 'clean', detail, findings };
  } catch (error) {
    return {
      name: SECRET_SCAN,
      status: 'not_run',
      detail: `secretlint failed: ${messageOf(error)}`,
      findings: [],
    };
  }
}
