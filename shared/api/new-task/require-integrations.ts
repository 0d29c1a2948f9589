/** Refuses, before anything is spent, a task that could not publish, or whose agents could not use their tools. */
import type { SubtaskSpec } from '../../domain/plan.js';
import type { Target } from '../../domain/target.js';
import { invalidInput, under, type Problem } from '../../errors.js';
import type { Prospect } from '../../integrations/adapter.js';
import { missingIntegration, readIntegration } from '../../integrations/store.js';
import { serverOf } from '../../mcp/names.js';
import { readServer } from '../../mcp/store.js';
import type { Caller } from '../route.js';

export async function targetProblems(
  { to, options }: Target,
  task: Prospect,
  caller: Caller,
): Promise<Problem[]> {
  const { ports, desk, project } = caller;
  return (await readIntegration(ports.records, project, to))
    ? desk.admit({ project, name: to, publishing: { options, task } })
    : [{ field: 'to', message: missingIntegration(to) }];
}

async function toolProblems(agent: string, { agents, ports, desk, project }: Caller): Promise<Problem[]> {
  const names = new Set((await agents.get(agent)).tools.flatMap((grant) => serverOf(grant) ?? []));
  const messagesOf = async (name: string): Promise<string[]> => {
    if (await readIntegration(ports.records, project, name))
      return (await desk.admit({ project, name })).map(({ message }) => message);
    return (await readServer(ports.records, name)) ? [] : [missingIntegration(name)];
  };
  const messages = (await Promise.all([...names].map(messagesOf))).flat();
  return messages.map((message) => ({
    field: '',
    message: `The agent "${agent}" cannot use its tools. ${message}`,
  }));
}

export async function requireIntegrations(
  targets: readonly Target[],
  subtasks: readonly Pick<SubtaskSpec, 'agent' | 'role'>[],
  task: Prospect,
  caller: Caller,
): Promise<void> {
  const users = new Set(subtasks.filter(({ role }) => role === 'publisher').map(({ agent }) => agent));
  const problems = await Promise.all([
    ...targets.map(async (target, index) =>
      under(`publish[${index}]`, await targetProblems(target, task, caller)),
    ),
    ...[...users].map((agent) => toolProblems(agent, caller)),
  ]);
  if (problems.flat().length > 0) throw invalidInput(problems.flat());
}
