import type { MusterClient, Workflow } from '../../sdk/index.js';
import { take } from '../output/list.js';
import { say } from '../output/terminal.js';

/** Makes one deployment's own agents, templates and workflows the same as another's. Only live versions are copied. */
export async function copyDefinitions(from: MusterClient, to: MusterClient): Promise<void> {
  const files = [];
  for (const { name } of await take(Infinity, (page) => from.iterateAgents({ ...page, origin: 'own' }))) {
    const { format, source } = await from.getAgent(name);
    files.push({ path: `${name}.${format === 'markdown' ? 'md' : format}`, text: source });
  }
  for (const { name } of await take(Infinity, (page) => from.iterateTemplates({ ...page, origin: 'own' })))
    files.push({ path: `templates/${name}.md`, text: (await from.getTemplate(name)).text });
  await to.pushDefinitions({ files: [...files, ...(await workflowFiles(from))], prune: true });
}

/** Whether it names one of the project's own versions. 0 is the built-in, which is the same everywhere. */
export const isNumbered = (reference: string): boolean => /@0*[1-9]/.test(reference);

/** Versions are numbered afresh there, so a workflow that names one by its number is left out, with all that nest it. */
async function workflowFiles(from: MusterClient): Promise<{ path: string; text: string }[]> {
  const listed = await take(Infinity, (page) => from.iterateWorkflows({ ...page, origin: 'own' }));
  const workflows: Workflow[] = [];
  for (const { name } of listed) workflows.push(await from.getWorkflow(name));
  const nestedIn = ({ subtasks }: Workflow): string[] =>
    subtasks.flatMap((step) => [step, ...(step.subtasks ?? [])]).flatMap(({ workflow }) => workflow ?? []);
  const leftOut = new Set(workflows.flatMap(nestedIn).filter(isNumbered));
  for (const reference of leftOut) {
    for (const workflow of workflows) if (nestedIn(workflow).includes(reference)) leftOut.add(workflow.name);
  }
  for (const { name } of workflows.filter((workflow) => leftOut.has(workflow.name)))
    say(
      `Your workflow "${name}" nests a numbered version, so it cannot be used in a spare data folder.`,
      'yellow',
    );
  return workflows
    .filter(({ name }) => !leftOut.has(name))
    .map(({ name, format, source }) => ({ path: `workflows/${name}.${format}`, text: source }));
}
