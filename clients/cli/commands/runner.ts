import { homedir, hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { MusterError } from '../../../shared/errors.js';
import { nameSchema } from '../../../shared/runners/protocol.js';
import { findProgram } from '../../../shared/sandbox/isolation.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { EXIT, interruption } from '../exit.js';
import type { Host } from '../host.js';
import { shorten, toSeconds } from '../output/format.js';
import { say } from '../output/terminal.js';
import { ADAPTER_NAMES, ADAPTERS } from '../runner/adapters/index.js';
import { describeProgram, parseProfiles, readProfiles, type Profiles } from '../runner/profiles.js';
import { createChecker } from '../runner/run-check.js';
import { Runner } from '../runner/runner.js';
import { reportList } from './report.js';

interface RunnerFlags extends ClientFlags {
  readonly name?: string;
  readonly program?: readonly string[];
  readonly allowCommands?: boolean;
  readonly checks?: readonly string[];
  readonly unconfined?: boolean;
  readonly timeout?: number;
  readonly profiles?: string;
  readonly slots: number;
  readonly workDir?: string;
}

const MAX_NAME_CHARACTERS = 64;

function nameOf({ name }: RunnerFlags): string {
  const ofMachine = hostname()
    .replace(/[^\w.-]/g, '-')
    .replace(/^[\W_]+/, '')
    .slice(0, MAX_NAME_CHARACTERS);
  const { data, error } = nameSchema.safeParse(name ?? (ofMachine || 'runner'));
  if (error) throw new MusterError('invalid_input', `--name: ${error.issues[0]?.message ?? ''}`);
  return data;
}

/** A runner that is asked only for checks offers no program. */
function profilesOf({
  profiles,
  program,
  allowCommands,
  checks = [],
  unconfined,
  timeout,
}: RunnerFlags): Profiles {
  if (profiles !== undefined) return readProfiles(profiles);
  const unknown = program?.find((name) => !(ADAPTER_NAMES as string[]).includes(name));
  if (unknown !== undefined)
    throw new MusterError('invalid_input', `--program: "${unknown}" is none of ${ADAPTER_NAMES.join(', ')}.`);
  const installed =
    checks.length > 0 ? [] : ADAPTER_NAMES.filter((name) => findProgram(ADAPTERS[name].program));
  const each = (names: readonly string[], profile: object): object =>
    Object.fromEntries(names.map((name) => [name, { ...profile, timeout_seconds: timeout }]));
  return parseProfiles(
    {
      programs: each(program ?? installed, { allow_commands: allowCommands }),
      checks: each(checks, { unconfined }),
    },
    'The flags',
  );
}

export async function runner(host: Host, flags: RunnerFlags): Promise<number> {
  if (process.platform === 'win32')
    throw new MusterError('bad_settings', 'A runner cannot track its processes on Windows. Run it in WSL.');
  const name = nameOf(flags);
  const { programs, checks } = profilesOf(flags);
  if (programs.size + checks.size === 0) {
    const message = 'It has nothing to offer. Install claude, codex or opencode, or give --checks LABEL.';
    throw new MusterError('bad_settings', message);
  }
  const offered = await Promise.all([...programs].map((entry) => describeProgram(...entry)));
  const home = resolve(flags.workDir ?? join(homedir(), '.muster', 'runner'), name);

  return withConnection(host, flags, 'look', async ({ client, settings, own }) => {
    if (own) {
      const message =
        'There is no deployment to work for. Start "muster serve", or set MUSTER_URL and MUSTER_API_KEY.';
      throw new MusterError('bad_settings', message);
    }
    const checkers = new Map(
      [...checks].map(([label, profile]) => [label, createChecker(profile, settings, home)]),
    );
    for (const program of offered)
      say(`Offering ${program.name} ${program.version}: ${program.capabilities.join(', ')}.`);
    for (const [label, checker] of checkers)
      say(`Offering checks for "${label}", isolated by ${await checker.probe()}.`);
    say(`The runner "${name}" is waiting for work. Stop it with Ctrl-C.`, 'bold');
    await new Runner({ client, name, slots: flags.slots, home, offered, programs, checkers, say }).work(
      interruption(),
    );
    return EXIT.ok;
  });
}

export function listRunners(host: Host, flags: ClientFlags): Promise<number> {
  return reportList(host, flags, async (client) => (await client.listRunners()).items, {
    headings: ['RUNNER', 'STATUS', 'PROGRAMS', 'CHECKS', 'DOING'],
    rowOf: ({ name, online, seen_at, slots, runs, programs, labels }) => [
      name,
      online ? `${runs.length} of ${slots} busy` : `last seen ${toSeconds(seen_at)}`,
      programs.map((program) => `${program.name} ${program.version}`).join(', '),
      labels.join(', '),
      shorten(
        runs.map((run) => `${run.task_id} ${run.subtask_id}: ${run.activity ?? 'starting'}`).join('; '),
        100,
      ),
    ],
    ifEmpty: 'No runner has been seen. Start one with: muster runner',
  });
}
