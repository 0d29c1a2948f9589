/** Runs a check on this machine, and judges it by the same code as the deployment's sandbox. */
import { join } from 'node:path';
import type { CheckOrder, CheckReport } from '../../../shared/runners/protocol.js';
import { createCheckRunner } from '../../../shared/sandbox/index.js';
import type { Isolation } from '../../../shared/sandbox/isolation.js';
import { killProcessesIn } from '../../../shared/sandbox/process-tree.js';
import type { Settings } from '../../../shared/settings.js';
import type { FetchedFile } from './files.js';
import type { ChecksProfile } from './profiles.js';

export interface Checker {
  readonly timeoutSeconds: number;
  /** Resolves to the name of the isolation. Throws `sandbox_unavailable`. */
  probe(): Promise<string>;
  run(order: CheckOrder, files: readonly FetchedFile[], signal: AbortSignal): Promise<CheckReport>;
}

/** It claims to confine programs so that none is refused or held to Node's permission model. Its name says the rest. */
const UNCONFINED: Isolation = {
  level: 'none',
  confinesPrograms: true,
  wrap: () => [],
  cleanUp: killProcessesIn,
};

export function createChecker(profile: ChecksProfile, settings: Settings, home: string): Checker {
  const sandbox = createCheckRunner(settings.sandbox, {
    installs: settings.installs,
    cacheFolder: join(home, 'layers'),
    adapt: (isolation) =>
      profile.unconfined
        ? { ...UNCONFINED, variables: { PATH: process.env.PATH ?? '', ...profile.env } }
        : { ...isolation, variables: profile.env },
  });
  return {
    timeoutSeconds: profile.timeout_seconds,
    probe: async () => (profile.unconfined ? UNCONFINED.level : sandbox.probe()),
    async run({ check, supplied, waived, environment }, files, signal) {
      const task = { project: 'runner', task_id: '' };
      const request = { task, check, files, supplied, waived, environment };
      const { result, outcomes, isBroken } = await sandbox.run(request, signal);
      return { v: 1, result, outcomes, is_broken: isBroken };
    },
  };
}
