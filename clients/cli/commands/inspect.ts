/** The commands that only read. With no server they open the data folder, and run no agents. */
import type { Task, TaskQuery } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT } from '../exit.js';
import { explainStop, type FollowFlags } from '../follow/finish.js';
import type { Host } from '../host.js';
import { describeRouting, describeTimeLeft } from '../output/estimate.js';
import { ASSURANCES } from '../output/evidence.js';
import { columns, describeUsage, shorten, toSeconds } from '../output/format.js';
import { printList, take } from '../output/list.js';
import { edgesOf, toMermaid } from '../output/mermaid.js';
import { requireWritable, savePackage } from '../output/package-file.js';
import { describeSaved } from '../output/saved.js';
import { print, printJson, printOutput, say } from '../output/terminal.js';
import { withClient } from './report.js';

interface ListFlags extends ClientFlags, Pick<TaskQuery, 'status'> {
  readonly limit: number;
}

export function list(host: Host, flags: ListFlags): Promise<number> {
  return withClient(host, flags, async (client) => {
    const { status, limit } = flags;
    const tasks = await take(limit, (page) => client.iterateTasks({ ...page, status }));
    await printList(flags, tasks, {
      headings: ['TASK', 'STATUS', 'CREATED', 'GOAL'],
      rowOf: (task) => [task.id, task.status, toSeconds(task.created_at), shorten(task.goal, 60)],
      ifEmpty: status ? `No task is ${status}.` : 'There are no tasks yet. Start one with: muster run "GOAL"',
    });
  });
}

export function show(host: Host, flags: ClientFlags, taskId: string, subtaskId?: string): Promise<number> {
  return withConnection(host, flags, 'look', async (connection) => {
    if (subtaskId === undefined) {
      const task = await connection.client.getTask(taskId);
      await (flags.json ? printJson(task) : print(describeTask(task)));
      if (!flags.json) explainStop(connection, task);
    } else {
      const subtask = await connection.client.getSubtask(taskId, subtaskId);
      if (flags.json) await printJson(subtask);
      else if (subtask.output !== null) await printOutput(subtask.output);
      else say(`${subtask.id} is ${subtask.status}, and has no output. ${subtask.last_error ?? ''}`);
    }
    return EXIT.ok;
  });
}

function workflowFacts({ workflow }: Task): string[][] {
  if (!workflow) return [];
  const inputs = Object.entries(workflow.inputs).map(([name, value]) => [
    'Input',
    shorten(`${name}: ${JSON.stringify(value)}`, 200),
  ]);
  return [['Workflow', `${workflow.name}@${workflow.version}`], ...inputs];
}

function describeTask(task: Task): string {
  const {
    id,
    goal,
    status,
    usage,
    result,
    package: released,
    publications,
    ratings,
    cache_saved,
    subtasks,
  } = task;
  const facts = columns([
    ['Task', id],
    ['Goal', shorten(goal, 200)],
    ...workflowFacts(task),
    ['Status', [status, describeTimeLeft(task)].filter(Boolean).join(', ')],
    ['Spent', describeUsage(usage)],
    ...(cache_saved.hits > 0 ? [['Cache', describeSaved(cache_saved)]] : []),
    ...ratings.map(({ score, key_id, comment }) => ['Rated', `${score} of 5 by ${key_id}. ${comment ?? ''}`]),
    ...(released ? [['Package', `${released.assurance}: ${ASSURANCES[released.assurance]}`]] : []),
    ...publications.map(({ to, status, url }) => ['Publish', `${to}: ${url ?? status}`]),
  ]);
  const table = columns([
    ['SUBTASK', 'AGENT', 'STATUS', 'MODEL', 'RETRIES', 'WAIT OR LAST ERROR'],
    ...subtasks.map((subtask) => [
      subtask.id,
      subtask.agent,
      subtask.cache?.status === 'hit' ? 'cached' : subtask.status,
      subtask.model ?? '',
      String(subtask.retry_count),
      shorten(subtask.waiting_for ?? subtask.last_error ?? '', 80),
    ]),
  ]);
  const routing = describeRouting(task);
  return [
    ...facts,
    '',
    ...table,
    ...(routing.length > 0 ? ['', ...routing] : []),
    ...subtasks.flatMap(({ id: name, cache }) =>
      cache?.reason ? `${name} was not cached. ${cache.reason}` : [],
    ),
    ...(result ? ['', result.output] : []),
  ].join('\n');
}

export function graph(host: Host, flags: ClientFlags, taskId: string): Promise<number> {
  return withClient(host, flags, async (client) => {
    const task = await client.getTask(taskId);
    const nodes = task.subtasks.map(({ id, agent, status }) => ({ id, agent, status }));
    await (flags.json ? printJson({ nodes, edges: edgesOf(task) }) : print(toMermaid(task)));
  });
}

export function download(host: Host, flags: FollowFlags, taskId: string): Promise<number> {
  requireWritable(flags.out);
  return withClient(host, flags, async (client) => {
    const path = savePackage(await client.downloadPackage(taskId), taskId, flags.out);
    await (flags.json ? printJson({ path }) : print(path));
  });
}
