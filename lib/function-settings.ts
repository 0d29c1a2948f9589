/** Which of the user's settings each function gets. Keys are never among them. */
import { Token } from 'aws-cdk-lib';
import { forEachRole, ROLES, type Role } from '../shared/domain/roles.js';
import { createModels } from '../shared/models/index.js';
import { PRESETS } from '../shared/models/providers.js';
import { OPENAI_DEFAULT, providerDefault, routeOf } from '../shared/models/routing.js';
import { MODEL_SETTING_NAMES, roleSetting, type ModelSettings } from '../shared/models/settings.js';
import { parseSettings, type Environment } from '../shared/settings.js';
import { WEB_SETTING_NAMES } from '../shared/web/settings.js';
import { FUNCTIONS, type FunctionName } from '../shared/topology.js';

const ROLE_SETTINGS: readonly string[] = ROLES.map(roleSetting);
const SHARED_MODEL_SETTINGS = MODEL_SETTING_NAMES.filter((name) => !ROLE_SETTINGS.includes(name));
const ADDRESS = /_(URL|ENDPOINT|HOST)$/;
const THIS_MACHINE = /^(\w+:\/\/)?(localhost|127\.|0\.0\.0\.0|\[::1\])/;

/** An address from another construct is known only at deployment, so a stand-in is checked in its place. */
function checkable(environment: Environment): Environment {
  const standIn = (name: string, value: unknown): boolean => ADDRESS.test(name) && Token.isUnresolved(value);
  return Object.fromEntries(
    Object.entries(environment).map(([name, value]) => [
      name,
      standIn(name, value) ? 'https://unresolved.invalid' : value,
    ]),
  );
}

export class FunctionSettings {
  readonly #environment: Environment;
  readonly #settings: ModelSettings;
  readonly #fallbacks: readonly string[];
  /** A key can decide a role's model, and the API holds no key. So models are resolved here, once. */
  readonly models: Readonly<Record<Role, string>>;
  /** The modules that `MUSTER_ADAPTERS` names. */
  readonly adapters: readonly string[];

  /** Throws a `MusterError` for a setting or a model's name that the local server would refuse. */
  constructor(environment: Environment) {
    const { models: given, integrations } = parseSettings(checkable(environment));
    // Keys are stored after the first deployment, so with nothing to go by, the commonest is expected.
    const MODEL_DEFAULT = given.MODEL_DEFAULT ?? providerDefault(given) ?? OPENAI_DEFAULT;
    const models = createModels({ ...given, MODEL_DEFAULT });
    this.#environment = environment;
    this.#settings = given;
    this.adapters = integrations.modules;
    this.models = forEachRole((role) => models.resolve({ role }));
    this.#fallbacks = models.fallbacks ?? [];
    for (const name of this.#fallbacks) routeOf(name, given);
  }

  /** The settings that name this machine, which no function can reach. */
  get localAddresses(): string[] {
    return Object.entries(this.#select(SHARED_MODEL_SETTINGS))
      .filter(([name, value]) => ADDRESS.test(name) && THIS_MACHINE.test(value))
      .map(([name]) => name);
  }

  /** An agent gets no other role's model, so that changing one updates only its own function and those that admit tasks. */
  variablesOf(name: FunctionName): Record<string, string> {
    const role = ROLES.find((one) => one === name);
    return {
      ...(role && {
        ...this.#modelSettings([role]),
        ...this.#select(['MUSTER_ALLOW_HOSTS', ...WEB_SETTING_NAMES]),
      }),
      ...(FUNCTIONS[name].usesIntegrations && this.#select(['MUSTER_ALLOW_HOSTS'])),
      ...(FUNCTIONS[name].wakesCourier && this.#select(['MUSTER_ALLOW_HOSTS'])),
      ...(name === 'courier' && this.#select(['MUSTER_PUBLIC_URL'])),
      ...(FUNCTIONS[name].admitsTasks && this.#modelSettings(ROLES)),
      ...((name === 'api' || name === 'orchestrator') && this.#select(['MUSTER_RATE_LIMIT'])),
      ...(FUNCTIONS[name].appends && name !== 'janitor' && this.#select(['MUSTER_MAX_RUNNING'])),
    };
  }

  /** Bedrock's ids for those of a role's model and fallbacks that it serves. */
  bedrockModelsOf(role: Role): string[] {
    return [this.models[role], ...this.#fallbacks]
      .map((name) => routeOf(name, this.#settings))
      .filter(({ provider }) => provider === PRESETS.bedrock)
      .map(({ model }) => model);
  }

  #modelSettings(roles: readonly Role[]): Record<string, string> {
    const models = roles.map((role) => [roleSetting(role), this.models[role]] as const);
    return { ...this.#select(SHARED_MODEL_SETTINGS), ...Object.fromEntries(models) };
  }

  #select(names: readonly string[]): Record<string, string> {
    return Object.fromEntries(
      names.flatMap((name) => {
        const value = this.#environment[name]?.trim();
        return value ? [[name, value]] : [];
      }),
    );
  }
}
