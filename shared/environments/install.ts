/** What the installer is given: manifests that Muster has written afresh, and never a project's code or settings. */
import { z } from 'zod';
import { MusterError } from '../errors.js';
import { sha256 } from '../hash.js';
import type { FileContent } from '../ports/checks.js';

const NODE_MANAGERS = ['npm', 'pnpm', 'yarn', 'berry'] as const;
export type NodeManager = (typeof NODE_MANAGERS)[number];

export const installSchema = z.object({
  /** `berry` is Yarn from version 2 on. `pytest` brings only that. */
  manager: z.enum([...NODE_MANAGERS, 'pip', 'uv', 'pytest']),
  /** The folder to install in. */
  root: z.string(),
  /** Whether its lockfile covers its manifests. */
  isLocked: z.boolean(),
});

export type Install = z.infer<typeof installSchema> & { readonly files: readonly FileContent[] };

export function isForNode(install: Install): install is Install & { manager: NodeManager } {
  return NODE_MANAGERS.some((manager) => manager === install.manager);
}

export function textFile(path: string, text: string): FileContent {
  return { path, bytes: Buffer.from(text), executable: false };
}

export function unsupported(path: string, dependency: string): MusterError {
  const shown = dependency.replace(/\/\/[^/@\s]*@/, '//').slice(0, 200);
  return new MusterError(
    'invalid_input',
    `${path} asks for "${shown}", which cannot be installed: a dependency must be a release in the registry, or lie in the project.`,
  );
}

export function digestOf(files: readonly FileContent[]): string {
  return sha256(
    JSON.stringify(files.map(({ path, bytes, executable }) => [path, sha256(bytes), executable])),
  );
}
