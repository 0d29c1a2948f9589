import { basename, dirname, isAbsolute, relative } from 'node:path';
import { quote } from '../../../shared/checks/shell.js';
import { MusterError } from '../../../shared/errors.js';
import { verifyPackage } from '../../../shared/packages/verify.js';
import { readEnvironment } from '../../../shared/env-file.js';
import { parseSettings, type Settings } from '../../../shared/settings.js';
import { consoleLink, openInBrowser } from '../browser.js';
import type { Connection } from '../connection.js';
import { EXIT } from '../exit.js';
import { followAndAsk } from '../follow/finish.js';
import { Follower } from '../follow/follower.js';
import type { Demo, Host } from '../host.js';
import { parseCheck } from '../input/check.js';
import { readSuppliedFile } from '../input/files.js';
import { ask, canAsk } from '../input/prompt.js';
import { modelProblem, requireModel } from '../model-setup.js';
import { describeEvidence } from '../output/evidence.js';
import { savePackage } from '../output/package-file.js';
import { print, say } from '../output/terminal.js';
import { withThrowawayServer } from '../throwaway-server.js';

const REPLAY_NOTICE = `This demo is a replay: the model's replies were written in advance, and no model is called.
All else is real: the API, the scheduling, the tools, the sandbox, the test run and the package.`;

export async function demo(host: Host, { live = false }: { live?: boolean }): Promise<number> {
  const given = parseSettings({ ...readEnvironment(), MUSTER_URL: '', MUSTER_API_KEY: '' });
  const settings = live ? await requireModel(given) : given;
  const script = await host.loadDemo();
  await print(live ? 'This demo is live: it calls the configured model.' : REPLAY_NOTICE);
  await print(`\nGoal:  ${script.goal}\nCheck: ${script.check}, on ${basename(script.testFile)}\n\n`);

  await withThrowawayServer(live ? host : script, settings, async (connection) => {
    const taskId = await produce(connection, script);
    await handOver(await connection.client.downloadPackage(taskId));
    if (!live) await print(`\n${describeNextStep(script, settings)}`);
    if (canAsk()) await offerConsole(connection, taskId);
  });
  return EXIT.ok;
}

async function handOver(zip: Uint8Array): Promise<void> {
  const path = savePackage(zip, 'muster-demo', undefined);
  const verification = await verifyPackage(zip);
  if (!verification.ok) throw new MusterError('unreadable_data', verification.problems.join(' '));
  await print(`\n${describeEvidence(basename(path), verification.manifest)}\n\nThe package is ${path}`);
}

async function offerConsole({ client }: Connection, taskId: string): Promise<void> {
  say('');
  const answer = await ask('See this task in the console? [Y/n] ');
  if (answer === undefined || !/^(y|yes|)$/i.test(answer)) return;
  const { url } = await consoleLink(client, taskId);
  await print(url);
  await openInBrowser(url);
  await ask('Press Enter to end the demo. ');
}

/** Resolves to the id of the completed task. */
async function produce(connection: Connection, { goal, testFile, check }: Demo): Promise<string> {
  const { client } = connection;
  const files = [readSuppliedFile(testFile, dirname(testFile))];
  const { id } = await client.createTask({ goal, files, checks: [parseCheck(check)] });
  const task = await followAndAsk(new Follower(connection, id));
  if (task.status === 'completed') return id;
  const reason = task.error ?? task.open_escalations[0]?.question ?? '';
  throw new MusterError('agent_failed', `The demo's task did not complete. ${reason}`);
}

function describeNextStep({ goal, testFile, check }: Demo, settings: Settings): string {
  // `npm run demo` works before `muster` is on the PATH, so the commands name this very program.
  const program = process.argv[1] ?? '';
  const isOnPath = basename(program) === 'muster' && process.env.npm_command === undefined;
  const muster = isOnPath ? 'muster' : `node ${quote(pathFromHere(program) ?? program)}`;
  const live = `  ${muster} demo --live`;
  if (modelProblem(settings)) {
    return `To run it live, set OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server, and then:\n${live}`;
  }

  const offer = `A model is configured. To run the same goal live:\n${live}`;
  const file = pathFromHere(testFile);
  if (file === undefined || file.includes('node_modules')) return offer;
  return `${offer}\nOr, as you would run a goal of your own:\n  ${muster} run ${quote(goal)} --file ${quote(file)} --check ${quote(check)}`;
}

/** The relative path of something that is under the working folder. */
function pathFromHere(path: string): string | undefined {
  const result = relative(process.cwd(), path);
  return result.startsWith('..') || isAbsolute(result) ? undefined : result;
}
