import type { Tool } from '../tool.js';
import { answerEscalation, listEscalations } from './escalations.js';
import { getTask, listTasks, listWorkflows } from './look.js';
import { listChanges, readDiff, readEvidence, readOutput } from './results.js';
import { reviseTask } from './start.js';
import { cancelTask, changeBudget, retrySubtask } from './steer.js';
import { watchTask } from './watch.js';

/** Each transport adds its own `submit_task` and `download_package`, since only stdio has the user's files. */
export function commonTools(maxWaitSeconds: number): Tool[] {
  return [
    reviseTask,
    watchTask(maxWaitSeconds),
    getTask,
    listTasks,
    listWorkflows,
    readOutput,
    listChanges,
    readDiff,
    readEvidence,
    listEscalations,
    answerEscalation,
    cancelTask,
    retrySubtask,
    changeBudget,
  ];
}
