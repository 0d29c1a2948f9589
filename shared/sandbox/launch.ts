import { join } from 'node:path';
import type { Step } from '../checks/plan.js';
import { filesOfPython } from './python.js';
import { runtimeFile } from './runtime-files.js';
import { processVariables, type Session, type Variables } from './session.js';
import type { Supervisor } from './supervisor.js';

export interface Supervised extends Session {
  readonly supervisor: Supervisor;
}

export function notAFolder({ cwd }: Step): string {
  return `The command runs in "${cwd}", which is not a folder of the project.`;
}

/** Runs one process of a step in the isolation. Gives its exit code, or null if it was stopped. */
export async function launch(
  session: Supervised,
  step: Step,
  words: readonly string[],
  extra: Variables = {},
): Promise<number | null> {
  const { folder, isolation, supervisor, python } = session;
  // Asked before every command, since the last one may have removed the folder or made it a link.
  if (!(await folder.canEnter(step.cwd))) {
    supervisor.stop(notAFolder(step));
    return null;
  }

  const cwd = join(folder.files, step.cwd);
  // The variables are set inside the isolation: LD_PRELOAD must not reach the program that builds it.
  const variables = Object.entries({ ...processVariables(session, step.cwd), ...step.env, ...extra });
  // An image's own variables are part of it, and its engine passes on no descriptor to time with.
  const start = isolation.isImage ? ['env'] : ['/bin/sh', runtimeFile('timed.sh'), '/usr/bin/env', '-i'];
  const wrapper = isolation.wrap(folder.root, cwd, { readable: python ? filesOfPython(python) : [] });
  try {
    const command = [...wrapper, ...start, ...variables.map((pair) => pair.join('=')), ...words];
    return await supervisor.run(command, cwd, isolation.hostEnv);
  } finally {
    await isolation.cleanUp?.(folder.root);
  }
}
