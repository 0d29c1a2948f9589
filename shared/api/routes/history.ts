import { readPage } from '../../core/pages.js';
import { isPlanned } from '../../domain/subtask.js';
import { invalidInput, MusterError } from '../../errors.js';
import { changeControls } from '../../learning/history/controls.js';
import { readHistory } from '../../learning/history/history.js';
import { seriesOfTask } from '../../learning/history/observe.js';
import type { Run } from '../../learning/history/run.js';
import { forgetOldest, runIn, RunRecord, runsOf, type Edits } from '../../learning/history/store.js';
import { suggestionsFor } from '../../learning/history/suggestions.js';
import { jobsOf } from '../../learning/history/time-to-finish.js';
import { preparePlan } from '../../learning/prepare-plan.js';
import { settingFor } from '../new-task/staffing.js';
import { estimatePlan } from '../operations/estimate.js';
import { pageQueryOf, pageView } from '../paging.js';
import { route, type Caller, type Route } from '../route.js';
import { deletionSchema, pageQuerySchema, pageSchema } from '../schemas/common.js';
import {
  clearedSchema,
  estimateRequestSchema,
  estimateSchema,
  runEditSchema,
  runSchema,
  suggestionSchema,
  type RunEdit,
  type RunView,
} from '../schemas/history.js';

const CLEARED_IN_ONE_REQUEST = 200;
const MAX_DISMISSED = 500;
/** A run may list 300 subtasks, and a page must fit in one response. */
const MAX_RUNS_IN_A_PAGE = 25;

function runView({ task_id, goal, workflow, status, finished_at, pinned, edited, trials }: Run): RunView {
  const subtasks = trials.map(({ id, agent, skill, model, wording, depends_on, outcome, why, effort }) => ({
    ...{ id, agent, skill, model, instructions: wording.start, depends_on: [...depends_on], outcome, why },
    seconds: effort?.seconds ?? null,
    cost_usd: effort?.cost_usd ?? null,
  }));
  return { task_id, goal, workflow, status, finished_at, pinned, edited, subtasks };
}

function amend(edits: Edits, { trials }: Run, { subtasks = [], ...rest }: RunEdit): Edits {
  let { corrections = [] } = edits;
  for (const [index, given] of subtasks.entries()) {
    const refusal = (field: string, message: string): MusterError =>
      invalidInput([{ field: `subtasks[${index}].${field}`, message }]);
    const trial = trials.findLast(({ id, agent }) => id === given.id && agent === (given.agent ?? agent));
    if (!trial)
      throw refusal(
        'id',
        `${JSON.stringify(given.id)} is not in this run${given.agent ? ' with that agent' : ''}; give one that is`,
      );
    if (given.seconds !== undefined && !trial.effort)
      throw refusal('seconds', 'cannot be set, since the agent delivered nothing');
    const earlier = corrections.find(({ id, agent }) => id === trial.id && agent === trial.agent);
    corrections = [
      ...corrections.filter((other) => other !== earlier),
      { ...earlier, ...given, agent: trial.agent },
    ];
  }
  return { ...edits, ...rest, corrections };
}

async function requireRecord(task_id: string, { ports, tasks, project }: Caller): Promise<RunRecord> {
  await tasks.require({ project, task_id });
  return new RunRecord(ports.records, { project, task_id });
}

export const historyRoutes: readonly Route[] = [
  route({
    method: 'post',
    path: '/estimates',
    name: 'estimatePlan',
    summary: "Estimate a plan's time and cost, and see what history suggests for it",
    isUnaudited: true,
    body: estimateRequestSchema,
    response: estimateSchema,
    async handle({ body }, caller) {
      const checked = await preparePlan(body.subtasks, settingFor({ task_id: '', learning: null }, caller));
      if ('problems' in checked) throw invalidInput(checked.problems);
      return estimatePlan(body, caller);
    },
  }),
  route({
    method: 'get',
    path: '/tasks/{task_id}/suggestions',
    name: 'listSuggestions',
    summary: "List the dependencies that history finds missing from a task's plan, or needless",
    response: pageSchema(suggestionSchema),
    async handle({ params: { task_id } }, { ports, tasks, project }) {
      const { task } = await tasks.require({ project, task_id });
      const history = await readHistory(ports, project);
      const { series, workOf } = seriesOfTask(task);
      const jobs = jobsOf(task.graph.subtasks.filter(isPlanned), (subtask) =>
        subtask.kind === 'flow' ? 0 : history.predictor.predict(workOf(subtask)).seconds,
      );
      return { items: suggestionsFor(jobs, task.max_parallel, series, history), next_cursor: null };
    },
  }),
  route({
    method: 'delete',
    path: '/suggestions/{suggestion_id}',
    name: 'dismissSuggestion',
    summary: 'Have a suggestion made no more',
    response: deletionSchema,
    async handle({ params: { suggestion_id: id } }, { ports, project }) {
      if (!/^sug_[0-9a-f]{24}$/.test(id))
        throw new MusterError(
          'not_found',
          `${JSON.stringify(id)} is not a suggestion's id, which begins with "sug_".`,
        );
      await changeControls(ports.records, project, ({ dismissed }) => ({
        dismissed: [...dismissed.filter((other) => other !== id), id].slice(-MAX_DISMISSED),
      }));
      return { id, deleted: true } as const;
    },
  }),
  route({
    method: 'get',
    path: '/history/{task_id}',
    name: 'getHistory',
    summary: 'Read what one task taught',
    response: runSchema,
    handle: async ({ params }, caller) => runView(await (await requireRecord(params.task_id, caller)).read()),
  }),
  route({
    method: 'put',
    path: '/history/{task_id}',
    name: 'editHistory',
    summary: 'Correct or pin what a task taught. What is left out stays as it is',
    body: runEditSchema,
    response: runSchema,
    async handle({ params, body }, caller) {
      const record = await requireRecord(params.task_id, caller);
      return runView(await record.edit((edits, run) => amend(edits, run, body)));
    },
  }),
  route({
    method: 'delete',
    path: '/history/{task_id}',
    name: 'deleteHistory',
    summary: 'Forget what a task taught, for good',
    response: deletionSchema,
    async handle({ params: { task_id } }, caller) {
      await (await requireRecord(task_id, caller)).forget();
      return { id: task_id, deleted: true } as const;
    },
  }),
  route({
    method: 'get',
    path: '/history',
    name: 'listHistory',
    summary: 'List what finished tasks have taught about agents and plans, newest first',
    query: pageQuerySchema,
    response: pageSchema(runSchema),
    async handle({ query }, { ports, project }) {
      const { after, limit } = pageQueryOf(query);
      const paging = { after, limit: Math.min(limit, MAX_RUNS_IN_A_PAGE) };
      return pageView(
        await readPage(ports.records, runsOf(project), paging, (record) => runView(runIn(record))),
      );
    },
  }),
  route({
    method: 'delete',
    path: '/history',
    name: 'clearHistory',
    summary: `Forget what tasks have taught, ${CLEARED_IN_ONE_REQUEST} at a time`,
    role: 'admin',
    response: clearedSchema,
    handle(_, caller) {
      return forgetOldest(caller.ports.records, caller.project, CLEARED_IN_ONE_REQUEST);
    },
  }),
];
