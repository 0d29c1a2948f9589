/** Which of the user's settings each function gets. Keys are never among them. */
import { ROLES, type Role } from '../shared/domain/roles.js';
import { MusterError } from '../shared/errors.js';
import { createModels } from '../shared/models/index.js';
import { MODEL_SETTING_NAMES, roleSetting } from '../shared/models/settings.js';
import { parseSettings, type Environment } from '../shared/settings.js';

export class FunctionSettings {
  readonly #environment: Environment;
  /** A key can decide a role's model, and the API holds no key. So models are resolved here, once. */
  readonly #models: ReadonlyMap<Role, string | MusterError>;

  /** Throws `bad_settings`, as the local server would. */
  constructor(environment: Environment) {
    const models = createModels(parseSettings(environment).models);
    this.#environment = environment;
    this.#models = new Map(ROLES.map((role) => [role, resultOf(() => models.resolve({ role }))]));
  }

  /** Why roles have no model. Such a stack still deploys, but its API refuses their work. */
  get problems(): string[] {
    return [...this.#models.values()].flatMap((model) => (typeof model === 'string' ? [] : model.message));
  }

  forApi(): Record<string, string> {
    return this.#select(ROLES, []);
  }

  /** Leaves out the other roles' models, so that changing one updates only its own function and the API. */
  forRole(role: Role): Record<string, string> {
    return this.#select([role], ['MUSTER_ALLOW_HOSTS']);
  }

  #select(roles: readonly Role[], extraNames: readonly string[]): Record<string, string> {
    const roleNames: readonly string[] = ROLES.map(roleSetting);
    const selected: Record<string, string> = {};
    for (const name of [...MODEL_SETTING_NAMES, ...extraNames]) {
      const value = this.#environment[name]?.trim();
      if (value && !roleNames.includes(name)) selected[name] = value;
    }
    for (const role of roles) {
      const resolved = this.#models.get(role);
      // A mistyped name is passed on as it is. Dropped, it would give way to the default without a word.
      const model = typeof resolved === 'string' ? resolved : this.#environment[roleSetting(role)];
      if (model) selected[roleSetting(role)] = model;
    }
    return selected;
  }
}

function resultOf(resolve: () => string): string | MusterError {
  try {
    return resolve();
  } catch (error) {
    if (error instanceof MusterError && error.code === 'no_model') return error;
    throw error;
  }
}
