/** What keeps a project's own agents from weakening the gate. */
import { isDeepStrictEqual } from 'node:util';
import { changesFiles } from '../agents/can-write.js';
import type { Agent } from '../agents/catalog.js';
import { grantsOf, type AgentFields } from '../agents/definition.js';
import { writesOutside } from '../runners/choice.js';
import type { Fault } from './document.js';

/** The core gives these their work, by name, and reads their answers itself. */
const CORE_AGENTS = ['planner', 'validator', 'reviewer', 'publisher', 'coordinator'];

/** All that may differ in one of those. A field that is added later is closed to them until it is listed here. */
const OPEN_FIELDS: ReadonlySet<string> = new Set([
  ...['prompt', 'description', 'skills', 'seldom_needed'],
  ...['model', 'fallback_models', 'runner', 'tools'],
  ...['max_output_tokens', 'max_turns', 'compact_at_tokens', 'timeout_seconds'],
]);

/** What a delegate writes comes back to its parent. */
const mayLeadToWriting = (tool: string): boolean => changesFiles(tool) || tool === 'delegate';

function runnerFaults(agent: AgentFields, { name }: Agent): Fault[] {
  if (agent.runner !== undefined && name === 'coordinator')
    return [
      {
        path: ['runner'],
        message: 'the coordinator must answer at once, so it cannot wait for a runner; remove this',
      },
    ];
  const message = `could make the ${name} an author of the files, which it must never be; give read`;
  return writesOutside({ ...agent, tools: [] }) ? [{ path: ['runner', 'access'], message }] : [];
}

function coreFaults(agent: AgentFields, builtIn: Agent): Fault[] {
  const standard = new Map(Object.entries(builtIn));
  const closed = Object.entries(agent)
    .filter(([field]) => field !== 'role' && !OPEN_FIELDS.has(field))
    .filter(([field, value]) => !isDeepStrictEqual(value, standard.get(field)))
    .map(([field]) => ({
      path: [field],
      isAtKey: true,
      message: `cannot be changed for the ${builtIn.name}, whose work Muster itself sets and reads; remove it`,
    }));
  const writing = [...agent.tools.entries()]
    .filter(([, tool]) => mayLeadToWriting(tool) && !builtIn.tools.includes(tool))
    .map(([index, tool]) => ({
      path: ['tools', index],
      message: `"${tool}" could make the ${builtIn.name} an author of the files, which it must never be; remove it`,
    }));
  const isBlinded = builtIn.name === 'reviewer' && !agent.tools.includes('read_file');
  const message =
    'must include read_file, or the reviewer could not read a file that is too long to show; add it';
  return [
    ...closed,
    ...writing,
    ...runnerFaults(agent, builtIn),
    ...(isBlinded ? [{ path: ['tools'], message }] : []),
  ];
}

export function gateFaults(agent: AgentFields, builtIn: Agent | undefined): Fault[] {
  const faults: Fault[] = [];
  const refuse = (field: keyof AgentFields, message: string): void =>
    void faults.push({ path: [field], message });

  if (builtIn && agent.role !== builtIn.role)
    refuse(
      'role',
      `the built-in "${builtIn.name}" has the role ${builtIn.role}; keep that, or choose another name`,
    );
  if (builtIn && CORE_AGENTS.includes(builtIn.name)) return [...faults, ...coreFaults(agent, builtIn)];

  // A check's command can change files, and so can an outside runner, with tools of its own.
  const writes = grantsOf(agent).some(mayLeadToWriting) || 'checks' in agent || 'runner' in agent;
  const writesCode = writes && agent.may_write !== 'tests';
  const didWrite = builtIn !== undefined && builtIn.tools.some(changesFiles) && builtIn.may_write !== 'tests';
  if (agent.keeps_behaviour && writesCode && !(didWrite && builtIn.keeps_behaviour)) {
    const remedy = 'set it to false, and give parameters.change "refactor" to the tasks that need it';
    refuse(
      'keeps_behaviour',
      `would spare its code the gate's demand for a test that turns green; ${remedy}`,
    );
  }
  if (agent.shares_output && writes)
    refuse(
      'shares_output',
      'would let an author write instructions for its reviewer; set it to false, or let the agent change no files',
    );
  if (agent.mended_by !== undefined && CORE_AGENTS.includes(agent.mended_by))
    refuse(
      'mended_by',
      `the ${agent.mended_by} must never be an author; name an agent that writes files, such as code`,
    );
  return faults;
}
