import type { Workload } from '../workloads.ts';

/** The key of the Muster server that the benchmark starts. */
export const API_KEY = 'bench';

/** What a system is opened with. */
export interface Setting {
  /** All that it will be asked to run, for those that compile them first. */
  readonly workloads: readonly Workload[];
  readonly folder: string;
  /** Its server's host and port, if it has one. */
  readonly address: string;
  /** The path of Temporal's bundle. */
  readonly workflowCode: string;
}

export interface System {
  /** Gives the outputs of the workload's last steps. */
  readonly run: (workload: Workload, run: string) => Promise<unknown[]>;
  /** The same, for a run that a killed process began. */
  readonly rejoin?: (workload: Workload, run: string) => Promise<unknown[]>;
  /** Whether such a run goes on only because `rejoin` names it. */
  readonly isResumedByHand?: boolean;
}

/** Builds something for each workload now, so that no run is timed doing it. */
export function prepare<Built>(
  workloads: readonly Workload[],
  build: (workload: Workload) => Built,
): (name: string) => Built {
  const built = new Map(workloads.map((workload) => [workload.name, build(workload)]));
  return (name) => {
    const found = built.get(name);
    if (found === undefined) throw new Error(`The workload ${name} was not prepared.`);
    return found;
  };
}
