/** Does what one claimed run orders. */
import { excerpt } from '../../../shared/domain/stored-text.js';
import { describeProblems, hasCode, messageOf, problemsOf } from '../../../shared/errors.js';
import { sha256 } from '../../../shared/hash.js';
import {
  orderSchema,
  RUNNER_LIMITS,
  type CheckOrder,
  type CheckReport,
  type Order,
  type ProgramOrder,
  type ProgramResult,
  type RunError,
  type ToolEvent,
} from '../../../shared/runners/protocol.js';
import { TreeWriter } from '../../../shared/sandbox/tree.js';
import type { MusterClient } from '../../sdk/index.js';
import { byPath } from '../../sdk/source-layout.js';
import { fetchFiles, findChanges, type FetchedFile } from './files.js';
import { NOTHING_SPENT, shortLine } from './observer.js';
import type { ProgramProfile } from './profiles.js';
import type { Checker } from './run-check.js';
import type { Report, RunFolder } from './run-folder.js';
import { runProgram } from './run-program.js';

export interface Equipment {
  readonly client: MusterClient;
  readonly programs: ReadonlyMap<string, ProgramProfile>;
  readonly checkers: ReadonlyMap<string, Checker>;
}

interface Job extends Equipment {
  readonly folder: RunFolder;
  /** Aborts with a `RunError` as its reason. */
  readonly signal: AbortSignal;
  readonly onTool: (event: ToolEvent) => void;
}

type Bill = Omit<Report, 'outcome'>;

export const INTERRUPTED: RunError = { code: 'interrupted', message: 'The runner was stopped.' };
export const NOT_BEGUN: Report = { outcome: { error: INTERRUPTED }, spent: NOTHING_SPENT, isolation: 'none' };

/** Leaves the outcome in the folder. A fault of the run is an outcome too. */
export async function perform(job: Job): Promise<void> {
  const { folder, signal } = job;
  let hasBegun = false;
  try {
    const order = await fetchOrder(job);
    const begin =
      order.kind === 'program' ? await prepareProgram(job, order) : await prepareCheck(job, order);
    hasBegun = true;
    await begin();
  } catch (error) {
    const code = hasCode(error, 'too_large') ? 'too_large' : hasBegun ? 'crashed' : 'not_started';
    await saveError(
      folder,
      folder.report,
      signal.aborted ? (signal.reason as RunError) : { code, message: messageOf(error) },
    );
  }
}

function saveError(folder: RunFolder, bill: Bill, { code, message }: RunError): Promise<void> {
  const error = { code, message: excerpt(message, RUNNER_LIMITS.errorCharacters) };
  return folder.save({ ...bill, outcome: { error } });
}

function saveResult(folder: RunFolder, bill: Bill, result: ProgramResult | CheckReport): Promise<void> {
  const bytes = Buffer.from(JSON.stringify(result));
  if (bytes.length <= RUNNER_LIMITS.resultBytes)
    return folder.save({ ...bill, outcome: { result: sha256(bytes) } }, bytes);
  return saveError(folder, bill, {
    code: 'too_large',
    message: `Its result is over ${RUNNER_LIMITS.resultBytes} bytes.`,
  });
}

async function fetchOrder({ client, folder: { claim }, signal }: Job): Promise<Order> {
  const request = { token: claim.token, downloads: [claim.order] };
  const [url = ''] = (await client.createTransfers(claim.run_id, request, { signal })).downloads;
  const text = new TextDecoder().decode(await client.downloadTransfer(url, { signal }));
  const { data, error } = orderSchema.safeParse(JSON.parse(text));
  if (error) throw new Error(`The order cannot be read: ${describeProblems(problemsOf(error))}`);
  return data;
}

function profileFor<Profile>({ folder: { claim } }: Job, profiles: ReadonlyMap<string, Profile>): Profile {
  const profile = profiles.get(claim.profile);
  if (profile === undefined) throw new Error(`This runner does not offer "${claim.profile}".`);
  return profile;
}

async function prepareProgram(job: Job, order: ProgramOrder): Promise<() => Promise<void>> {
  const { client, folder, signal, onTool } = job;
  const profile = profileFor(job, job.programs);
  const tree = new TreeWriter(folder.files);
  await fetchFiles(client, folder.claim, order.files, signal, ({ path, bytes, executable }) =>
    tree.file(path, bytes, executable),
  );

  return async () => {
    await folder.save({ ...NOT_BEGUN, spent: { ...NOTHING_SPENT, complete: false } });
    const { ending, tools, spent, isolation } = await runProgram(profile, order, {
      folder: folder.files,
      signal,
      onTool,
    });
    const bill = { spent: { ...spent, model: spent.model && shortLine(spent.model) }, isolation };
    // A good run is noted as interrupted until its result is saved, so that a kill meanwhile keeps its bill.
    await saveError(folder, bill, 'error' in ending ? ending.error : INTERRUPTED);
    if ('error' in ending) return;
    const changes = order.access === 'write' ? await findChanges(folder.files, order.files) : [];
    const answer = excerpt(ending.answer, RUNNER_LIMITS.answerCharacters);
    await saveResult(folder, bill, { v: 1, answer, tools, changes });
  };
}

async function prepareCheck(job: Job, order: CheckOrder): Promise<() => Promise<void>> {
  const { client, folder, signal, onTool } = job;
  const checker = profileFor(job, job.checkers);
  const files: FetchedFile[] = [];
  await fetchFiles(client, folder.claim, order.files, signal, (file) => files.push(file));
  files.sort(byPath);

  return async () => {
    onTool({ name: 'check', detail: order.check.command.join(' ') });
    const timeout = AbortSignal.timeout(Math.ceil(checker.timeoutSeconds * 1_000));
    try {
      const report = await checker.run(order, files, AbortSignal.any([signal, timeout]));
      await saveResult(folder, { spent: NOTHING_SPENT, isolation: report.result.isolation }, report);
    } catch (error) {
      if (!timeout.aborted) throw error;
      await saveError(folder, NOT_BEGUN, {
        code: 'timed_out',
        message: `It did not finish within ${checker.timeoutSeconds} s.`,
      });
    }
  };
}
