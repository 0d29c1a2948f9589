import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, MusterError } from '../../../shared/errors.js';
import { sha256 } from '../../../shared/hash.js';
import { problemsBehind } from '../../../shared/learning/experience/library.js';
import { createCheckRunner } from '../../../shared/sandbox/index.js';
import type { MusterClient } from '../../sdk/index.js';
import { withConnection, type ClientFlags } from '../connection.js';
import { Journal, makeFolder } from '../eval/journal.js';
import { createJudge } from '../eval/judge.js';
import { chooseProblems, readProblems } from '../eval/problem-file.js';
import type { Problem } from '../eval/problem.js';
import { EXIT, interruption } from '../exit.js';
import type { Host } from '../host.js';
import { Practice, type PracticeLimits } from '../learn/practice.js';
import { asText, reportOf, type Report } from '../learn/report.js';
import { learn, type Run, type RunOptions } from '../learn/run.js';
import { splitProblems, type Sizes } from '../learn/split.js';
import { Steps, STEPS, type Facts } from '../learn/steps.js';
import { print, printJson, say } from '../output/terminal.js';

interface LearnFlags extends ClientFlags, RunOptions, Sizes, PracticeLimits {
  readonly out?: string;
}

async function requireLearning(client: MusterClient): Promise<void> {
  const { enabled, advice_tokens } = await client.getLearning();
  if (!enabled)
    throw new MusterError(
      'wrong_state',
      'Learning is off in this project. Turn it on with `muster learning on`.',
    );
  if (advice_tokens === 0)
    throw new MusterError(
      'wrong_state',
      'No lesson could reach a prompt, since advice_tokens is 0. Raise it.',
    );
}

/** What a resumed run must have in common with its beginning. */
async function conditionsOf(client: MusterClient, problems: Problem[], flags: LearnFlags): Promise<object> {
  const { agent, group, epochs, samples, train = null, heldOut = null, maxTokens, timeout } = flags;
  return {
    v: 1,
    project: (await client.getProject()).name,
    problems_sha256: sha256(JSON.stringify(chooseProblems(problems, {}))),
    agent,
    agent_version: (await client.getAgent(agent)).version,
    group,
    epochs,
    samples,
    train,
    held_out: heldOut,
    max_tokens: maxTokens,
    timeout_seconds: timeout,
  };
}

async function begin(client: MusterClient, problems: Problem[], flags: LearnFlags): Promise<Facts<'start'>> {
  const { adopted } = await client.getExperience();
  const phrase = async (name: string): Promise<string> =>
    (await client.getTemplate(`experience_${name}`)).text;
  return {
    run_id: randomUUID(),
    base: adopted?.version ?? null,
    ...splitProblems(problems, problemsBehind(adopted?.lessons ?? []), flags),
    phrases: {
      attempt: await phrase('attempt'),
      comparison: await phrase('comparison'),
      question: await phrase('question'),
    },
  };
}

async function seeThrough(run: Run): Promise<Report> {
  try {
    return await reportOf(run, await learn(run), null);
  } catch (error) {
    return reportOf(run, 'stopped', run.signal.aborted ? 'It was interrupted.' : messageOf(error));
  }
}

export function learnFromProblems(host: Host, flags: LearnFlags, file: string): Promise<number> {
  const problems = readProblems(file);
  // A split that cannot be made is refused before anything is started or written.
  splitProblems(problems, new Set(), flags);
  return withConnection(host, flags, 'move', async ({ client, settings }) => {
    await requireLearning(client);
    const conditions = await conditionsOf(client, problems, flags);
    const folder = makeFolder(flags.out, file, 'learn');
    const sandbox = createCheckRunner(settings.sandbox, {
      installs: settings.installs,
      cacheFolder: resolve(folder, 'cache'),
    });
    await sandbox.probe();

    const signal = interruption();
    const steps = new Steps(new Journal(join(folder, 'steps.jsonl'), conditions, STEPS));
    if (steps.find('start')) say(`Resuming the run in ${folder}. For a new one, give another --out.`);
    const start = await steps.once('start', '', () => begin(client, problems, flags));
    const practice = new Practice(client, steps, start.run_id, flags, signal);
    const judge = createJudge(sandbox);
    const report = await seeThrough({
      client,
      steps,
      practice,
      judge,
      start,
      problems,
      options: flags,
      signal,
    });

    writeFileSync(join(folder, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
    await (flags.json ? printJson(report) : print(asText(report)));
    if (signal.aborted) return signal.reason as number;
    return report.outcome === 'stopped' ? EXIT.failed : EXIT.ok;
  });
}
