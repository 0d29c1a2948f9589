import { writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { sha256 } from '../../../shared/hash.js';
import { createModels } from '../../../shared/models/index.js';
import { createCheckRunner } from '../../../shared/sandbox/index.js';
import { readEnvironment } from '../../../shared/env-file.js';
import { parseSettings } from '../../../shared/settings.js';
import { connectionTo, using } from '../connection.js';
import { ATTEMPTS, CONTESTANTS, type Contestant } from '../eval/attempt.js';
import { runContest } from '../eval/contest.js';
import { Journal, makeFolder } from '../eval/journal.js';
import { createJudge } from '../eval/judge.js';
import { plainSolver } from '../eval/plain.js';
import { chooseProblems, readProblems, type Half } from '../eval/problem-file.js';
import { withTestsGiven } from '../eval/problem.js';
import { asMarkdown, asText, tally, type Conditions, type Report } from '../eval/report.js';
import { cancelLeftovers, teamSolver, type TeamLimits } from '../eval/team.js';
import { EXIT, interruption } from '../exit.js';
import type { Host } from '../host.js';
import { logger } from '../local-server.js';
import { requireModel } from '../model-setup.js';
import { print, printJson, say } from '../output/terminal.js';

interface EvalFlags extends TeamLimits {
  readonly out?: string;
  readonly half?: Half;
  readonly count?: number;
  readonly minutes?: number;
  readonly giveTests?: boolean;
  readonly only?: Contestant;
  readonly parallel: number;
  readonly json?: boolean;
}

/** The roles that every task with code calls on. */
const ROLES = ['planner', 'code', 'validator', 'reviewer'] as const;

export async function evaluate(host: Host, flags: EvalFlags, file: string): Promise<number> {
  const { giveTests = false, parallel, minutes = Infinity } = flags;
  const all = readProblems(file);
  const problems = chooseProblems(giveTests ? all.map(withTestsGiven) : all, flags);
  // Both contestants must meet the same endpoint, so the team runs here, whatever deployment is set.
  const settings = await requireModel(
    parseSettings({ ...readEnvironment(), MUSTER_URL: '', MUSTER_API_KEY: '' }),
  );
  const models = createModels(settings.models);
  const conditions: Conditions = {
    problems_sha256: sha256(JSON.stringify(chooseProblems(all, {}))),
    tests_given: giveTests,
    models: Object.fromEntries(ROLES.map((role) => [role, models.resolve({ role })])),
    max_tokens: flags.maxTokens,
    timeout_seconds: flags.timeout,
  };
  const folder = makeFolder(flags.out, file, 'eval');
  const sandbox = createCheckRunner(settings.sandbox, {
    installs: settings.installs,
    cacheFolder: resolve(folder, 'cache'),
  });
  await sandbox.probe();

  const signal = interruption();
  // A data folder has one owner, so this also keeps a second run out of the journal.
  const server = await host.startServer({ port: 0, dataDir: join(folder, 'data'), settings, logger });
  return using(connectionTo(server, settings), async ({ client }) => {
    await cancelLeftovers(client);
    const journal = new Journal(join(folder, 'attempts.jsonl'), conditions, ATTEMPTS);
    const contestants = flags.only ? [flags.only] : CONTESTANTS;
    const solverOf = { plain: plainSolver(models, flags.timeout), team: teamSolver(client, flags) };
    const solvers = new Map(contestants.map((name) => [name, solverOf[name]]));
    const faults = await runContest({
      problems,
      solvers,
      judge: createJudge(sandbox),
      journal,
      parallel,
      minutes,
      signal,
    });

    const report = {
      file: basename(file),
      half: flags.half ?? null,
      ...conditions,
      ...tally(journal, problems, contestants),
    };
    await publish(report, folder, flags);
    if (signal.aborted) return signal.reason as number;
    return faults > 0 ? EXIT.failed : EXIT.ok;
  });
}

async function publish(report: Report, folder: string, { json }: EvalFlags): Promise<void> {
  writeFileSync(join(folder, 'report.md'), asMarkdown(report));
  writeFileSync(join(folder, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
  await (json ? printJson(report) : print(asText(report)));
  say(`The report is ${join(folder, 'report.md')}, with report.json beside it.`);
  if (report.finished < report.chosen) say('To continue, run the same command again.');
}
