import { packageNameOf } from './imports.js';
import type { FileProblem } from './project.js';

export function missingPackage(name: string): string {
  return `The package "${name}" is missing: no dependencies are installed for checks, so use Node's built-in modules, such as node:test.`;
}

/**
 * Names the cause of a failure, where the output shows one that the author could not guess.
 * The output is not to be trusted, so this words a failure and never decides one.
 */
export function diagnose(output: string, compileErrors: readonly FileProblem[]): string | undefined {
  const [, missing] = /Cannot find (?:package|module) '([^']+)'/.exec(output) ?? [];
  if (missing !== undefined) {
    const unparsed = compileErrors.find(({ path }) => missing === `./${path}`);
    if (unparsed) return `${unparsed.path} is not valid TypeScript: ${unparsed.message}.`;
    const name = packageNameOf(missing);
    return name ? missingPackage(name) : `The file ${missing.replace(/^\.\//, '')} does not exist.`;
  }

  const [, program] =
    /^(?:\S*env|\S*sh): (?:(?:line )?\d+: )?['‘]?([^\s:'’]+)['’]?: (?:No such file|(?:command )?not found)/m.exec(
      output,
    ) ?? [];
  if (program !== undefined) {
    return `The program "${program}" is missing: the sandbox has Node, and no dependencies are installed for checks.`;
  }
  if (/ERR_ACCESS_DENIED|Access to this API has been restricted/.test(output)) {
    return 'The sandbox denied access: here a check cannot start processes or workers, use the network, or touch files outside its folder.';
  }
  return undefined;
}
