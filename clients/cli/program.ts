/** Gathers every command and flag from `usage/`. */
import { createRequire } from 'node:module';
import { Command, Help } from 'commander';
import type { Host } from './host.js';
import { oneLine } from './output/terminal.js';
import { defineAccess, defineDoctor, defineRetention } from './usage/admin.js';
import { defineCache, defineExport } from './usage/cache.js';
import { COMMON_FLAGS, definerOf } from './usage/define.js';
import { defineDefinitions } from './usage/definitions.js';
import { defineNotifications, defineWebhooks } from './usage/destinations.js';
import { defineWorkflows } from './usage/workflows.js';
import { defineEditor } from './usage/editor.js';
import { defineEval } from './usage/eval.js';
import { defineLearning } from './usage/learning.js';
import { defineHistory, defineSkills } from './usage/history.js';
import { defineExperience } from './usage/experience.js';
import { defineIntegrations } from './usage/integrations.js';
import { defineMcp } from './usage/mcp.js';
import { defineEscalations, defineOverview, defineProjectBudget } from './usage/overview.js';
import { defineRepositories } from './usage/repositories.js';
import { defineRunners } from './usage/runners.js';
import { defineSchedules } from './usage/schedules.js';
import { defineBackups, defineConsole, defineLogin, defineSecrets, defineStart } from './usage/setup.js';
import { defineCompletion, defineProfiles } from './usage/shell.js';
import { defineSteering } from './usage/steering.js';
import { defineInspection, defineRun } from './usage/tasks.js';
import { defineActivity, defineChat, defineContext } from './usage/together.js';
import { defineTeam } from './usage/team.js';

const FOOT = `
Examples:
  muster demo
  muster run "Compare SQLite and Postgres for a small team"
  muster run "Write slugify.mjs" --file slugify.test.mjs --check "node --test" --out slugify.zip
  muster verify slugify.zip
  muster run "Fix the date parsing bug" --repo . --check "npm test" --out fix.zip
  muster apply fix.zip

Settings, from the environment or .env:
  OPENAI_API_KEY, OPENAI_BASE_URL, MODEL_DEFAULT   the model
  MUSTER_URL and MUSTER_API_KEY, MUSTER_PROFILE    the deployment

Exit codes:
  0 done, 1 failed, 2 bad input, 3 waiting for a person, 4 key refused

For a command's arguments, options and examples: muster COMMAND --help`;

const HELP: Partial<Help> = {
  // The top level is a list of names, so that each fits on a line. A command's own help has its arguments.
  subcommandTerm(command) {
    return command.parent?.parent
      ? Help.prototype.subcommandTerm(command).replace(' [options]', '')
      : command.name();
  },
  groupItems(all, visible, groupOf) {
    const groups = [...Help.prototype.groupItems(all, visible, groupOf)];
    return new Map(groups.sort(([a], [b]) => Number(a === COMMON_FLAGS) - Number(b === COMMON_FLAGS)));
  },
};

export function createProgram(host: Host, onExit: (code: number) => void): Command {
  const { version } = createRequire(import.meta.url)('muster-agents/package.json') as { version: string };
  const program = new Command('muster')
    .description('Turns a goal into checked, reviewed work.')
    .version(version)
    .addHelpText('after', FOOT)
    .configureHelp(HELP)
    .configureOutput({ outputError: (message, write) => write(`${oneLine(message)}\n`) })
    .exitOverride();
  const definer = definerOf(program, host, onExit);
  const { define, defineClient } = definer;

  program.commandsGroup('Start:');
  defineRun(defineClient);
  defineStart(define);
  defineConsole(defineClient);
  defineEditor(definer);
  defineLogin(define);
  defineProfiles(definer);
  program.commandsGroup('Take the work:');
  defineRepositories(definer);
  program.commandsGroup('Look:');
  defineInspection(defineClient);
  defineActivity(defineClient);
  defineOverview(defineClient);
  program.commandsGroup('Steer:');
  defineSteering(defineClient);
  program.commandsGroup('Work with the agents:');
  defineEscalations(definer);
  defineTeam(defineClient);
  defineChat(defineClient);
  defineContext(definer);
  program.commandsGroup('Extend:');
  defineDefinitions(definer);
  defineWorkflows(definer);
  defineSchedules(definer);
  defineWebhooks(definer);
  defineNotifications(definer);
  defineMcp(definer);
  defineIntegrations(definer);
  program.commandsGroup('Learn and measure:');
  defineLearning(definer);
  defineExperience(definer);
  defineSkills(definer);
  defineHistory(definer);
  defineEval(define);
  defineExport(defineClient);
  program.commandsGroup('Operate:');
  defineDoctor(defineClient);
  defineRunners(definer);
  defineSecrets(definer);
  defineAccess(definer);
  defineProjectBudget(defineClient);
  defineRetention(defineClient);
  defineCache(definer);
  defineBackups(define);
  program.commandsGroup('Help:');
  defineCompletion(define, program, host);
  return program.helpCommand(true);
}
