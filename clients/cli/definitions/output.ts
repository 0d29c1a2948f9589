import { join } from 'node:path';
import { idOf } from '../../../shared/definitions/entry.js';
import { describeProblem, type Problem } from '../../../shared/errors.js';
import type { PushResult } from '../../sdk/index.js';
import { oneLine, say } from '../output/terminal.js';

/** A line each, with the file's whole path, so that an editor or a terminal can jump to it. */
export function sayProblems(problems: readonly Problem[], folder: string): void {
  for (const problem of problems)
    say(oneLine(describeProblem({ ...problem, file: problem.file && join(folder, problem.file) })), 'yellow');
}

export function sayPushed({ changes, warnings }: PushResult, folder: string): void {
  for (const change of changes.filter(({ outcome }) => outcome !== 'unchanged'))
    say(`The ${idOf(change)} is ${change.outcome}, at version ${change.version}.`);
  sayProblems(warnings, folder);
}
