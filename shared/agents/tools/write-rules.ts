/** Which files an agent may change, whichever tool it uses. */
import { Project } from '../../checks/project.js';
import { isTestMaterial } from '../../checks/protection.js';
import type { Denial } from '../../domain/denial.js';
import { LIMITS } from '../../domain/limits.js';
import { PathSet } from '../../domain/paths.js';
import type { AgentContext } from '../context.js';
import { isProtectedPath } from '../project-checks.js';
import { denialOf } from './authorize.js';

const NO_FILES = new Project([]);

/** Judged by the path alone, so that no file becomes a test by what is written in it. */
export function isTestPath(path: string): boolean {
  return isTestMaterial(NO_FILES, path);
}

/** Judges changes one after another, deletions first. Each that it accepts counts for those after it. */
export class WriteRules {
  #paths: PathSet | undefined;
  #added = 0;
  readonly #deleted = new Set<string>();

  #denial: Omit<Denial, 'tool'> | undefined;

  constructor(
    private readonly context: AgentContext,
    /** The path that the call itself named, and which its permissions were therefore asked about. */
    private readonly authorized?: string,
  ) {}

  /** What the agent's permissions have refused so far. */
  get denial(): Omit<Denial, 'tool'> | undefined {
    return this.#denial;
  }

  /** Why the agent may not give this path so many bytes, or undefined if it may. Deleting takes none. */
  async objectionTo(path: string, bytes?: number): Promise<string | undefined> {
    const { agent, principals, copy, permissions, phrase } = this.context;
    const { effect, rule } = permissions.ofPath(path, 'write');
    if (effect !== 'allow' && path !== this.authorized) {
      this.#denial = denialOf('rule', this.#denial?.rule ?? rule, [...(this.#denial?.paths ?? []), path]);
      return phrase(effect === 'deny' ? 'write_denied' : 'write_needs_consent', { path });
    }
    if ((bytes ?? 0) > LIMITS.fileBytes)
      return `${path} is too large: a file may have at most ${LIMITS.fileBytes} bytes.`;
    const bounds = [agent, ...principals].map(({ may_write }) => may_write);
    if (bounds.includes('tests') && !isTestPath(path))
      return `${path} is not a test, and you may write only tests, such as x.test.js or tests/test_x.py.`;
    if (bounds.includes('all_but_tests') && isTestPath(path))
      return `${path} belongs to the tests, which you must leave as they are.`;
    if (!copy.files.has(path)) return this.#objectionToNew(path);
    // This saves the agent a round. The validator is what enforces it.
    if (await isProtectedPath(this.context, path))
      return `${path} is protected: it belongs to the user's checks. Change the code under test instead.`;
    if (bytes === undefined) this.#deleted.add(path);
    return undefined;
  }

  #objectionToNew(path: string): string | undefined {
    const { files, hiddenPaths } = this.context.copy;
    if (files.size + hiddenPaths.length + this.#added >= LIMITS.sourceFiles)
      return `There are ${LIMITS.sourceFiles} files already, which is the limit.`;
    if (!this.#paths) {
      this.#paths = new PathSet();
      for (const other of [...files.keys(), ...hiddenPaths])
        if (!this.#deleted.has(other)) this.#paths.add(other);
    }
    const problem = this.#paths.add(path);
    if (problem) return `The path ${problem}.`;
    this.#added += 1;
    return undefined;
  }
}
