/** Reading and steering the library that `muster learn` builds. */
import { MusterError } from '../../../shared/errors.js';
import type { Experience, ExperienceLesson, ExperienceVersion, MusterClient } from '../../sdk/index.js';
import type { ClientFlags } from '../connection.js';
import type { Host } from '../host.js';
import { describeDifferences, describeLesson, describeTrial, nameOf } from '../output/experience.js';
import { shorten, toSeconds } from '../output/format.js';
import { take } from '../output/list.js';
import { oneLine } from '../output/terminal.js';
import { report, reportList } from './report.js';

interface Flags extends ClientFlags {
  readonly agent: string;
  readonly from?: number;
  readonly to?: number;
}

type Command<Args extends unknown[]> = (host: Host, flags: Flags, ...args: Args) => Promise<number>;

/** A command that makes one call, and prints what it gives. */
function command<Args extends unknown[], Result>(
  call: (client: MusterClient, flags: Flags, ...args: Args) => Promise<Result>,
  describe: (result: Result) => readonly string[],
): Command<Args> {
  return (host, flags, ...args) =>
    report(
      host,
      flags,
      (client) => call(client, flags, ...args),
      (result) => describe(result).join('\n'),
    );
}

async function inUse(client: MusterClient): Promise<number> {
  const { experience_version } = await client.getLearning();
  if (experience_version !== null) return experience_version;
  throw new MusterError(
    'not_found',
    'No library is in use. `muster experience list` shows any that are not.',
  );
}

function withSources(lesson: ExperienceLesson): string[] {
  const sources = lesson.taught_by.map(
    ({ problem, task_ids }) => `  Taught by ${oneLine(problem)}: ${task_ids.join(', ')}`,
  );
  return [describeLesson(lesson), ...sources, ...(lesson.reviewed ? [] : ['  No person has reviewed it.'])];
}

function describeVersion({
  version,
  base,
  origin,
  adopted,
  note,
  trial,
  lessons,
}: ExperienceVersion): string[] {
  return [
    `Version ${version}, ${origin} from ${nameOf(base)}, is ${adopted ? '' : 'not '}in use. ${oneLine(note)}`,
    ...(trial ? describeTrial(trial, base, version) : []),
    '',
    ...(lessons.length > 0 ? lessons.flatMap(withSources) : ['It has no lessons.']),
  ];
}

const describeUse = ({ adopted }: Experience): string[] => [
  `The project now uses ${nameOf(adopted?.version ?? null)}.`,
];

const describeEdit = (edited: ExperienceVersion): string[] => [
  edited.note,
  ...describeUse({ adopted: edited }),
];

export const list: Command<[]> = (host, flags) =>
  reportList(host, flags, (client) => take(Infinity, (page) => client.iterateExperienceVersions(page)), {
    headings: ['VERSION', 'FROM', 'LESSONS', 'HELD OUT', 'MADE', 'NOTE'],
    rowOf: ({ version, adopted, base, lesson_count, trial, created_at, note }) => [
      `${version}${adopted ? ' (in use)' : ''}`,
      String(base ?? '-'),
      String(lesson_count),
      trial ? `${trial.before} -> ${trial.after} of ${trial.pairs}` : '-',
      toSeconds(created_at),
      shorten(note, 60),
    ],
    ifEmpty: 'There is no library yet. `muster learn` makes one.',
  });

export const show = command(
  async (client, _, version?: number) => client.getExperienceVersion(version ?? (await inUse(client))),
  describeVersion,
);

export const diff = command(
  async (client, { from }, version?: number) =>
    client.diffExperienceVersion(version ?? (await inUse(client)), { from }),
  ({ from, to, items }) => [
    `From ${nameOf(from)} to ${nameOf(to)}${items.length > 0 ? ':' : ', no lesson differs.'}`,
    ...describeDifferences(items),
  ],
);

export const adopt = command(
  (client, _, version: number) => client.adoptExperienceVersion(version),
  describeUse,
);

export const rollBack = command(
  async (client, { to }) =>
    client.rollBackExperienceVersion(await inUse(client), { to: to === 0 ? null : to }),
  describeUse,
);

export const add = command(
  (client, { agent }, text: string) => client.addExperienceLesson({ agent, text }),
  (edited) => [...edited.lessons.slice(0, 1).map(describeLesson), ...describeUse({ adopted: edited })],
);

export const edit = command(
  (client, _, id: string, text: string) => client.editExperienceLesson(id, { text }),
  describeEdit,
);

export const pin = command(
  (client, _, id: string) => client.editExperienceLesson(id, { pinned: true }),
  describeEdit,
);

export const unpin = command(
  (client, _, id: string) => client.editExperienceLesson(id, { pinned: false }),
  describeEdit,
);

export const remove = command((client, _, id: string) => client.deleteExperienceLesson(id), describeEdit);

export const erase = command(
  (client, _, version: number) => client.deleteExperienceVersion(version),
  ({ version }) => [`Version ${version} is erased.`],
);
