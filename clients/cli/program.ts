/** Gathers every command and flag from `usage/`. */
import { createRequire } from 'node:module';
import { Command } from 'commander';
import type { Host } from './host.js';
import { oneLine } from './output/terminal.js';
import { defineAccess, defineDoctor, defineRetention } from './usage/admin.js';
import { defineCache, defineExport } from './usage/cache.js';
import { definerOf } from './usage/define.js';
import { defineDefinitions } from './usage/definitions.js';
import { defineEval } from './usage/eval.js';
import { defineLearning } from './usage/learning.js';
import { defineHistory, defineSkills } from './usage/history.js';
import { defineMcp } from './usage/mcp.js';
import { defineRepositories } from './usage/repositories.js';
import { defineRunners } from './usage/runners.js';
import { defineBackups, defineConsole, defineLogin, defineSecrets, defineStart } from './usage/setup.js';
import { defineInspection, defineRun, defineSteering } from './usage/tasks.js';
import { defineActivity, defineChat, defineContext } from './usage/together.js';
import { defineTeam } from './usage/team.js';

const EXAMPLES = `
Examples:
  muster demo
  muster run "Compare SQLite and Postgres for a small team"
  muster run "Write slugify.mjs" --file slugify.test.mjs --check "node --test" --out slugify.zip
  muster verify slugify.zip
  muster run "Fix the date parsing bug" --repo . --check "npm test" --out fix.zip
  muster apply fix.zip`;

export function createProgram(host: Host, onExit: (code: number) => void): Command {
  const { version } = createRequire(import.meta.url)('muster-agents/package.json') as { version: string };
  const program = new Command('muster')
    .description('Turns a goal into checked, reviewed work.')
    .version(version)
    .addHelpText('after', EXAMPLES)
    .configureOutput({ outputError: (message, write) => write(`${oneLine(message)}\n`) })
    .exitOverride();
  const definer = definerOf(program, host, onExit);
  const { define, defineClient } = definer;

  program.commandsGroup('Start:');
  defineRun(defineClient);
  defineStart(define);
  defineConsole(defineClient);
  defineLogin(define);
  program.commandsGroup('Take the work:');
  defineRepositories(definer);
  program.commandsGroup('Look:');
  defineInspection(defineClient);
  defineActivity(defineClient);
  program.commandsGroup('Steer:');
  defineSteering(defineClient);
  defineTeam(defineClient);
  defineChat(defineClient);
  defineContext(definer);
  program.commandsGroup('Learn:');
  defineLearning(definer);
  program.commandsGroup('Operate:');
  defineDefinitions(definer);
  defineSkills(definer);
  defineHistory(definer);
  defineDoctor(defineClient);
  defineEval(define);
  defineRunners(definer);
  defineSecrets(definer);
  defineMcp(definer);
  defineAccess(definer);
  defineRetention(defineClient);
  defineCache(definer);
  defineExport(defineClient);
  defineBackups(define);
  return program.commandsGroup('Help:').helpCommand(true);
}
