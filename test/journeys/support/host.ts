import type { Role } from '../../../shared/domain/roles.js';

/** A deployment that runs three executions at once, and what a journey must do to it which its API does not offer. */
export interface Host {
  readonly url: string;
  /** The owner's key. */
  readonly key: string;
  /** Where its workers reach the journey's model server. It is in `MUSTER_ALLOW_HOSTS`. */
  readonly modelOrigin: string;

  /** The detail of every event that has reached the bus. */
  busEvents(): Promise<any[]>;
  /** Every line of the log since the journey began, as JSON. */
  log(): Promise<string[]>;
  /** Ends a role's workers with no chance to write or report anything. */
  killWorkers(role: Role): Promise<void>;
  /** Puts a message on a role's queue, as if Muster had. */
  enqueue(role: Role, body: string): Promise<void>;
  /** Makes the store refuse every record and commit that holds this text, until it is called with an empty one. */
  refuseWritesWith(text: string): Promise<void>;
  /** Spares messages their waits: a failed one comes back at once, and a timer takes hops of a second. */
  hurry(): Promise<void>;
  storeSecret(name: string, value: string): Promise<void>;
  setSandbox(state: 'up' | 'down'): Promise<void>;
  /** Runs the sweeper now, unless this host has no need to. */
  sweep(): Promise<void>;
  /** Fires the schedules that will be due by then. */
  fireSchedulesLater(laterMs: number): Promise<void>;
  runJanitorLater(laterMs: number): Promise<void>;
  fetchLater(url: string, laterMs: number): Promise<Response>;

  /** Gives every error that was logged, and every fault that the host noticed. */
  close(): Promise<string[]>;
}
