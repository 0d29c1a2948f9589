/** Which runner may take which run. */
import { ANY_PROGRAM } from './choice.js';
import type { Capability, PollRequest } from './protocol.js';

export type Needs =
  | { readonly program: string; readonly capabilities: readonly Capability[] }
  /** For a check: its `runs_on`. */
  | { readonly label: string };

export type Offerings = Pick<PollRequest, 'programs' | 'labels'>;

const ADAPTERS = ['claude-code', 'codex', 'opencode'];

/** The name of the runner's profile that meets the needs, if one does. One of the very name comes first. */
export function profileFor(needs: Needs, { programs, labels }: Offerings): string | undefined {
  if ('label' in needs) return labels.find((label) => label === needs.label);
  const able = programs.filter(({ capabilities }) =>
    needs.capabilities.every((one) => capabilities.includes(one)),
  );
  const chosen =
    able.find(({ name }) => name === needs.program) ??
    able.find(({ adapter }) => [adapter, ANY_PROGRAM].includes(needs.program));
  return chosen?.name;
}

export function describeNeeds(needs: Needs): string {
  if ('label' in needs) return `checks for "${needs.label}"`;
  const program = needs.program === ANY_PROGRAM ? 'a program' : needs.program;
  return needs.capabilities.length > 0 ? `${program} with ${needs.capabilities.join(', ')}` : program;
}

function flagsFor(needs: Needs): string {
  if ('label' in needs) return ` --checks ${needs.label}`;
  if (needs.program === ANY_PROGRAM) return '';
  return ADAPTERS.includes(needs.program) ? ` --program ${needs.program}` : ' --profiles FILE';
}

/** What a person is told when no runner that is online meets the needs. */
export function describeAbsence(needs: Needs, online: readonly Offerings[]): string {
  const absence = `No runner that is online offers ${describeNeeds(needs)}.`;
  const isUnable =
    'program' in needs && online.some((runner) => profileFor({ ...needs, capabilities: [] }, runner));
  const remedy = isUnable
    ? 'The program is there, but lacks a capability: "muster runners --json" lists them. A budget in dollars needs cost, unless the agent names a model with a known price. Start a runner with another program'
    : `Start one with "muster runner${flagsFor(needs)}" and a key from "muster keys create NAME --role runner"`;
  return `${absence} ${remedy}. The work then goes on by itself.`;
}
