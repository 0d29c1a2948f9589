import { packageNameOf } from './imports.js';
import type { FileProblem } from './project.js';
import { isFramework } from './runners.js';

export function missingPackage(name: string): string {
  return `The package "${name}" is missing: declare it in package.json, or do without it.`;
}

/** The program that a shell, or `env`, says that it could not find. */
export function missingProgramIn(output: string): string | undefined {
  return /^(?:\S*env|\S*sh): (?:(?:line )?\d+: )?['‘]?([^\s:'’]+)['’]?: (?:No such file|(?:command )?not found)/m.exec(
    output,
  )?.[1];
}

/** The system's library that a program, an addon or an extension needs. One with a path may be the project's to build. */
export function missingLibraryIn(output: string): string | undefined {
  return /: (lib[\w+.-]*\.so[\d.]*): cannot open shared object file/.exec(output)?.[1];
}

/**
 * Names the cause of a failure, where the output shows one that the author could not guess.
 * The output is not to be trusted, so this words a failure and never decides one.
 */
export function explainFailure(output: string, compileErrors: readonly FileProblem[]): string | undefined {
  const library = missingLibraryIn(output);
  if (library !== undefined) {
    return `The system library ${library} is missing: install it where the checks run, or give environment.image an image that has it.`;
  }
  const [, missing] = /Cannot find (?:package|module) '([^']+)'/.exec(output) ?? [];
  if (missing !== undefined) {
    const unparsed = compileErrors.find(({ path }) => missing === `./${path}`);
    if (unparsed) return `${unparsed.path} is not valid TypeScript: ${unparsed.message}.`;
    const name = packageNameOf(missing);
    return name ? missingPackage(name) : `The file ${missing.replace(/^\.\//, '')} does not exist.`;
  }

  const [, module] = /No module named '?([\w.]+)/.exec(output) ?? [];
  if (module !== undefined) {
    return `The module "${module}" is missing: write it, or declare its package in pyproject.toml or requirements.txt.`;
  }
  const program = missingProgramIn(output);
  if (program !== undefined) {
    return isFramework(program)
      ? missingPackage(program)
      : `The program "${program}" is missing: declare the package that brings it, or give environment.image an image that has it.`;
  }
  if (/ERR_ACCESS_DENIED|Access to this API has been restricted/.test(output)) {
    return 'The sandbox denied access: here a check cannot start processes or workers, use the network, or touch files outside its folder.';
  }
  return undefined;
}
