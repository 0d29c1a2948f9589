/** Every parser that Muster wrote for itself. One that is added here is fuzzed, and timed on long input. */
import type { Parsers } from '../fuzzing.js';
import { COMMAND_LINE } from './command-line.js';
import { DOCUMENTS } from './documents.js';
import { PROJECTS } from './projects.js';
import { REPLIES } from './replies.js';

export const PARSERS: Parsers = { ...COMMAND_LINE, ...DOCUMENTS, ...PROJECTS, ...REPLIES };
