import type { Person } from '../actors/person.js';
import type { Platform } from '../world/platform.js';

/** A run that has ended, with all that the world recorded of it. */
export interface Run
  extends
    Pick<Platform, 'storage' | 'stream' | 'witness' | 'maxRunning'>,
    Pick<Person, 'submissions' | 'commands' | 'projectCaps' | 'workflows'> {
  /** Whether all activity died down within the time allowed. */
  readonly cameToRest: boolean;
}

/** Yields one sentence for each way in which the run broke a rule. */
export type Audit = (run: Run) => Iterable<string>;
