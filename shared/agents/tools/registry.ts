import { findSmells, findUpdates, showImpact } from './analyse.js';
import { build } from './build.js';
import { claimPaths } from './claim-paths.js';
import { ask, decline, delegate, handOff } from './delegation.js';
import { escalate, rejectPlan } from './escalate.js';
import { fetchUrl } from './fetch-url.js';
import { sendMessage, waitForMail } from './mail.js';
import { listFiles, readFile } from './read-files.js';
import { remember } from './remember.js';
import { runChecks } from './run-checks.js';
import { runCommand } from './run-command.js';
import { searchFiles } from './search-files.js';
import { searchWeb } from './search-web.js';
import { readContext, writeContext } from './shared-context.js';
import type { Tool } from './tool.js';
import { deleteFile, editFile, writeFile } from './write-files.js';

const BUILT_IN: readonly Tool[] = [
  ...[listFiles, readFile, searchFiles, writeFile, editFile, deleteFile],
  ...[runChecks, runCommand, build],
  ...[findSmells, showImpact, findUpdates],
  ...[searchWeb, fetchUrl],
  ...[readContext, writeContext, remember],
  ...[escalate, rejectPlan],
  ...[delegate, ask, decline, handOff, sendMessage, waitForMail, claimPaths],
];

/** Every built-in tool. An agent's definition grants them by name. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map(BUILT_IN.map((tool) => [tool.spec.name, tool]));
