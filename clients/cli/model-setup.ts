import { quote } from '../../shared/checks/shell.js';
import { ROLES, type Role } from '../../shared/domain/roles.js';
import { messageOf, MusterError } from '../../shared/errors.js';
import { findOllama } from '../../shared/models/ollama.js';
import { resolveModel } from '../../shared/models/routing.js';
import type { Settings } from '../../shared/settings.js';
import { ask, canAsk } from './input/prompt.js';
import { oneLine, say } from './output/terminal.js';

/** Why no agent at all has a model, with the remedy, or undefined if one has. */
export function modelProblem({ models }: Settings): string | undefined {
  const problemOf = (role: Role): string | undefined => {
    try {
      resolveModel({ role }, models);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  return ROLES.every(problemOf) ? problemOf('planner') : undefined;
}

/** A model of a running Ollama that can hold a conversation, as `MODEL_DEFAULT` would name it. */
async function ollamaModel({ models }: Settings): Promise<string | undefined> {
  const name = (await findOllama(models.OLLAMA_HOST))?.find((candidate) => !/embed/i.test(candidate));
  return name && `ollama::${oneLine(name)}`;
}

const offerOf = (model: string | undefined): string =>
  model ? ` Ollama is running here: to use it, set MODEL_DEFAULT=${quote(model)}` : '';

/** A sentence to append to a message about a missing model, or nothing if no Ollama is running. */
export async function ollamaOffer(settings: Settings): Promise<string> {
  return offerOf(await ollamaModel(settings));
}

/** Gives settings that name a model: these, or a running Ollama's if the person agrees. Throws `no_model`. */
export async function requireModel(settings: Settings): Promise<Settings> {
  const problem = modelProblem(settings);
  if (problem === undefined) return settings;

  const model = await ollamaModel(settings);
  if (model && canAsk()) {
    const answer = await ask(`No model is set, but Ollama is running. Use ${model}? [Y/n] `);
    if (answer !== undefined && /^(y|yes)?$/i.test(answer)) {
      say(`To keep this choice, set MODEL_DEFAULT=${quote(model)}`, 'dim');
      return { ...settings, models: { ...settings.models, MODEL_DEFAULT: model } };
    }
  }
  throw new MusterError('no_model', problem + offerOf(model));
}
