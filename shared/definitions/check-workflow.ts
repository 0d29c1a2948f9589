import { BUILT_IN_ROLES } from '../agents/catalog.js';
import { skillKey } from '../domain/staffing.js';
import { unknownSkill } from '../learning/skills/router.js';
import { compileWorkflow } from '../workflows/compile.js';
import { link } from '../workflows/program.js';
import { allSteps, parseReference } from '../workflows/schema.js';
import type { Reference, Standards, Verdict } from './check-fields.js';

/** Whether its agents exist is settled when the change is made, against the others in it. */
export async function checkWorkflow(
  name: string,
  { name: written = name, ...fields }: Readonly<Record<string, unknown>>,
  { builtIns, findWorkflow, skills }: Standards,
): Promise<Verdict> {
  if (written !== name) {
    const message = `the workflow is named "${name}" by its file or address; give that, or remove this`;
    return { faults: [{ path: ['name'], message }] };
  }
  const compiled = compileWorkflow(fields);
  if ('faults' in compiled) return compiled;
  const { workflow } = compiled;
  const { faults } = await link(name, workflow, findWorkflow);

  const wanted = allSteps(workflow).flatMap(({ step: { skill }, path }) =>
    skill === undefined ? [] : { skill, path },
  );
  const known = new Set(wanted.length > 0 ? (await skills()).map(skillKey) : []);
  for (const { skill, path } of wanted)
    if (!known.has(skillKey(skill)))
      faults.push({ path: [...path, 'skill'], message: unknownSkill(skill, known.keys()) });

  const standard = await builtIns.workflows();
  const references = allSteps(workflow).flatMap(
    ({ step: { agent, workflow: nested }, path }): Reference[] => {
      if (agent !== undefined && !BUILT_IN_ROLES.has(agent))
        return [{ kind: 'agent', name: agent, path: [...path, 'agent'] }];
      // A numbered version stays in the history, whatever becomes of its workflow.
      const isLive =
        nested !== undefined && parseReference(nested).version === undefined && !standard.has(nested);
      return isLive && faults.length === 0
        ? [{ kind: 'workflow', name: nested, path: [...path, 'workflow'] }]
        : [];
    },
  );
  return { faults, references, fields, summary: { description: workflow.description } };
}
