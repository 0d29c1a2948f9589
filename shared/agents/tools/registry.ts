import { analysisTools } from './analyse.js';
import { build } from './build.js';
import { claimPaths } from './claim-paths.js';
import { delegationTools } from './delegation.js';
import { escalationTools } from './escalate.js';
import { fetchUrl } from './fetch-url.js';
import { mailTools } from './mail.js';
import { readingTools } from './read-files.js';
import { remember } from './remember.js';
import { runChecks } from './run-checks.js';
import { runCommand } from './run-command.js';
import { searchFiles } from './search-files.js';
import { searchWeb } from './search-web.js';
import { contextTools } from './shared-context.js';
import type { Tool } from './tool.js';
import { writingTools } from './write-files.js';

const BUILT_IN: readonly Tool[] = [
  ...readingTools,
  searchFiles,
  ...writingTools,
  runChecks,
  runCommand,
  build,
  ...analysisTools,
  searchWeb,
  fetchUrl,
  ...contextTools,
  remember,
  ...escalationTools,
  ...delegationTools,
  ...mailTools,
  claimPaths,
];

/** Every built-in tool. An agent's definition grants them by name. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map(BUILT_IN.map((tool) => [tool.spec.name, tool]));
