/** The parts of the surface that are zod's schemas. */
import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { savePackage, submitFolder } from '../../clients/cli/editor/local-tools.js';
import { generalSchema, humanEvalSchema } from '../../clients/cli/eval/problem.js';
import { profileSchema } from '../../clients/cli/profile.js';
import { profilesSchema } from '../../clients/cli/runner/profiles.js';
import { agentSchema } from '../../shared/agents/definition.js';
import { CATALOGUE } from '../../shared/bus/catalogue/index.js';
import { envelopeSchema } from '../../shared/bus/envelope.js';
import { templateSchema } from '../../shared/definitions/entry.js';
import { HOSTED_TOOLS } from '../../shared/editor/http.js';
import { installSettingsSchema } from '../../shared/environments/settings.js';
import { modelSettingsSchema } from '../../shared/models/settings.js';
import { manifestSchema } from '../../shared/packages/manifest.js';
import { sandboxSettingsSchema } from '../../shared/sandbox/settings.js';
import { settingsSchema } from '../../shared/settings.js';
import { scheduleDefinitionSchema } from '../../shared/triggers/definition.js';
import { webSettingsSchema } from '../../shared/web/settings.js';
import { workflowSchema } from '../../shared/workflows/schema.js';
import { surfaceOfSchemas, type Entry, type Surface } from './shape.js';

const SETTINGS = [
  settingsSchema,
  modelSettingsSchema,
  sandboxSettingsSchema,
  installSettingsSchema,
  webSettingsSchema,
];

/** These are read with no schema, so each counts for as long as its file names it. */
const PLAIN_SETTINGS = {
  MUSTER_ACCEPT_EVENTS: 'bin/app.ts',
  MUSTER_ALARM_EMAIL: 'bin/app.ts',
  MUSTER_DEBUG: 'clients/cli/main.ts',
};

export function settingSurface(schemas: readonly z.ZodType[] = SETTINGS): Surface {
  const entries: Record<string, Entry> = {};
  for (const [name, file] of Object.entries(PLAIN_SETTINGS))
    if (readFileSync(file, 'utf8').includes(name)) entries[name] = { flow: 'in' };
  const groups = surfaceOfSchemas(schemas.map((schema, index) => [String(index), 'in', schema]));
  const mandatory: string[] = [];
  for (const { properties = {}, required = [] } of Object.values(groups.entries)) {
    for (const [name, shape] of Object.entries(properties)) entries[name] = { flow: 'in', ...shape };
    mandatory.push(...required);
  }
  return { entries: { ...entries, environment: { flow: 'in', type: 'object', required: mandatory } } };
}

export function eventSurface(): Surface {
  const events = [...CATALOGUE].map(([type, { data }]) => [type, 'out', data] as const);
  return surfaceOfSchemas([['envelope', 'out', envelopeSchema], ...events]);
}

/** The MCP server's tools: those that it has over HTTP, and the two that differ by stdio. */
export function editorSurface(): Surface {
  const tools = [
    ...HOSTED_TOOLS.map((tool) => [tool.name, tool] as const),
    ...[submitFolder('.'), savePackage('.')].map((tool) => [`${tool.name} by stdio`, tool] as const),
  ];
  return surfaceOfSchemas(
    tools.flatMap(([name, { input, output }]) => [
      [`${name} input`, 'in', input] as const,
      [`${name} output`, 'out', output] as const,
    ]),
  );
}

/** The files that users write or keep. A plan's file is the `plan` of `POST /tasks`. */
export function formatSurface(): Surface {
  return surfaceOfSchemas([
    ['agent', 'in', agentSchema],
    ['template', 'in', templateSchema],
    ['workflow', 'in', workflowSchema],
    ['schedule', 'in', scheduleDefinitionSchema],
    ["runner's profiles", 'in', profilesSchema],
    ['problem', 'in', generalSchema],
    ['HumanEval problem', 'in', humanEvalSchema],
    ['saved login', 'in', profileSchema],
    ['manifest as verified', 'in', manifestSchema],
    ['manifest as written', 'out', manifestSchema],
  ]);
}
