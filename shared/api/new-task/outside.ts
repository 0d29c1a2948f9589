/** What a new task takes from its project's integrations, and where it is to publish. */
import { defuse } from '../../agents/tools/untrusted.js';
import { LIMITS } from '../../domain/limits.js';
import { excerpt } from '../../domain/stored-text.js';
import { distinctTargets, type Target } from '../../domain/target.js';
import { invalidInput, MusterError, under } from '../../errors.js';
import type { StoredInput } from '../../integrations/desk.js';
import { missingIntegration, readIntegration } from '../../integrations/store.js';
import type { ParsedTaskRequest } from '../schemas/task-request.js';
import type { Caller } from '../route.js';

/** It is in every prompt of the task. */
const MAX_QUOTED_CHARACTERS = 40_000;

export async function readInput(
  { read, source, files }: ParsedTaskRequest,
  caller: Caller,
): Promise<StoredInput | undefined> {
  if (!read) return undefined;
  const { ports, desk, project } = caller;
  if (!(await readIntegration(ports.records, project, read.from)))
    throw invalidInput([{ field: 'read.from', message: missingIntegration(read.from) }]);
  const wantsFiles = !source && !files?.length;
  const answer = await desk.read({ project, name: read.from, options: read.options, wantsFiles });
  if (Array.isArray(answer)) throw invalidInput(under('read', answer));
  if ('unavailable' in answer)
    throw new MusterError(
      'unavailable',
      `"${read.from}" could not be read. ${answer.unavailable} Try again.`,
      { retryable: true },
    );
  return answer;
}

/** The goal that was given or else the one that was read, with any text that was read quoted under it. */
export async function goalOf(
  given: string,
  input: StoredInput | undefined,
  { agents }: Caller,
): Promise<string> {
  const goal = given || input?.goal;
  if (!goal)
    throw invalidInput([
      { field: 'goal', message: 'is missing, and what was read gives none; say what should be done' },
    ]);
  if (!input?.text) return goal;

  // Every line is marked, so nothing in the text can pass for its end.
  const quoted = `> ${defuse(input.text).replace(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/g, '\n> ')}`;
  const preface = (await agents.phrases())('quoted_input');
  return excerpt(`${goal}\n\n${preface}\n${excerpt(quoted, MAX_QUOTED_CHARACTERS)}`, LIMITS.goalCharacters);
}

/** The request's targets come before its plan's, and those before its workflow's. */
export function targetsOf(request: ParsedTaskRequest, ofWorkflow: readonly Target[] | undefined): Target[] {
  const given = request.publish ?? request.plan?.publish;
  const refuse = (field: string, message: string): never => {
    throw invalidInput([{ field, message }]);
  };
  if (request.learning?.practice)
    return given?.length ? refuse('publish', 'practice is never published; remove it') : [];
  const targets = distinctTargets(given ?? ofWorkflow ?? []);
  return targets.length > 0 && request.parameters?.package === false
    ? refuse('parameters.package', 'only a package can be published; remove this, or give an empty "publish"')
    : targets;
}
