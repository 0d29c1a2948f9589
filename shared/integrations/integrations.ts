/** Opens a project's integrations. Only a function that the topology says `usesIntegrations` has one of these. */
import { z } from 'zod';
import { excerpt } from '../domain/stored-text.js';
import { describeProblems, messageOf, problemsOf, type Problem } from '../errors.js';
import { MIN_SECRET_CHARACTERS, redactor } from '../mcp/secrets.js';
import type { Ports } from '../ports/index.js';
import type { Adapter, Connection } from './adapter.js';
import { AdapterCatalogue, type AdapterLoaders } from './catalogue.js';
import { AdapterError, faultIn, Pause } from './errors.js';
import { signingFor } from './http/auth.js';
import { createFetch, type FetchOptions } from './http/fetch.js';
import { secretsNamedBy, type Integration } from './integration.js';
import { belongsTo, type Secrets } from './secrets.js';
import { missingIntegration, readIntegration } from './store.js';

const MAX_ERROR_CHARACTERS = 1_500;
const NO_SETTINGS = z.strictObject({});

/** `maxAgeMs` is how long ago the values may have been read, in a deployment that keeps them for a while. */
export type SecretSource = Secrets | ((maxAgeMs?: number) => Promise<Secrets>);

export interface IntegrationsOptions {
  readonly ports: Pick<Ports, 'records' | 'clock'>;
  readonly allowHosts: readonly string[];
  readonly secrets: SecretSource;
  readonly adapters: AdapterLoaders;
  /** The paths of the user's own adapters. */
  readonly modules?: readonly string[];
}

export interface UseOptions extends Pick<
  FetchOptions,
  'signal' | 'attempts' | 'timeoutMs' | 'maxWaitMs' | 'onDoubt'
> {
  /** Reads the secrets afresh, for a person who may just have stored one. */
  readonly isFresh?: boolean;
}

export interface Session {
  readonly adapter: Adapter;
  readonly connection: Connection;
  /** Blanks the integration's secrets in a text. */
  readonly redact: (text: string) => string;
}

/** What an adapter finds wrong with an integration, without calling its service. */
export function fitProblems(integration: Integration, adapter: Adapter): Problem[] {
  const slots = adapter.secrets ?? {};
  const { error } = (adapter.settings ?? NO_SETTINGS).safeParse(integration.settings);
  const problems = problemsUnder('settings', error);
  const refuse = (field: string, message: string): void => void problems.push({ field, message });
  if (adapter.needsAuth && !integration.auth) refuse('auth', `is missing, and ${adapter.kind} needs it`);
  if (integration.auth && !(integration.url ?? adapter.url))
    refuse('url', 'is missing; say where the credentials go');
  for (const [slot, what] of Object.entries(slots))
    if (!Object.hasOwn(integration.secrets, slot))
      refuse(`secrets.${slot}`, `is missing; name the secret that holds ${what}`);
  for (const slot of Object.keys(integration.secrets))
    if (!Object.hasOwn(slots, slot)) refuse(`secrets.${slot}`, `is not one that ${adapter.kind} takes`);
  return problems;
}

export function problemsUnder(parent: string, error: z.ZodError | undefined): Problem[] {
  return (error ? problemsOf(error) : []).map(({ field, message }) => ({
    field: field ? `${parent}.${field}` : parent,
    message,
  }));
}

export class Integrations {
  readonly adapters: AdapterCatalogue;

  constructor(private readonly options: IntegrationsOptions) {
    this.adapters = new AdapterCatalogue(options.adapters, options.modules ?? []);
  }

  /**
   * The integration is read each time, so one that is changed or removed is so at once. Whatever `work` throws
   * comes out as an `AdapterError` or a `Pause` that holds no secret, or as the signal's reason.
   */
  async use<Result>(
    project: string,
    name: string,
    options: UseOptions,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    const integration = await readIntegration(this.options.ports.records, project, name);
    if (!integration) throw new AdapterError(missingIntegration(name));
    const values = await this.#secretsOf(project, integration, options.isFresh);
    const concealed = new Set(values.values());
    const redact = (text: string): string => redactor([...concealed])(text);
    try {
      const adapter = await this.adapters.get(integration.kind);
      const connection = await this.#connect(project, integration, adapter, { values, concealed }, options);
      return await work({ adapter, connection, redact });
    } catch (error) {
      options.signal.throwIfAborted();
      const fault = faultIn(error) ?? new AdapterError(messageOf(error), { retryable: true });
      const message = excerpt(redact(fault.message), MAX_ERROR_CHARACTERS);
      throw 'untilMs' in fault
        ? new Pause(message, fault.untilMs)
        : new AdapterError(message, {
            remedy: fault.remedy && redact(fault.remedy),
            retryable: fault.retryable,
          });
    }
  }

  async #secretsOf(project: string, integration: Integration, isFresh = false): Promise<Map<string, string>> {
    const { secrets } = this.options;
    const names = secretsNamedBy(integration).map(([, name]) => name);
    if (names.length === 0) return new Map();
    const stored = typeof secrets === 'function' ? await secrets(isFresh ? 0 : undefined) : secrets;
    return new Map(
      names.map((name) => {
        const value = belongsTo(project, name) ? stored[name] : undefined;
        const remedy = `Put it in .env and restart the server, or in AWS run: muster secrets set ${name}`;
        if (value === undefined) throw new AdapterError(`The secret ${name} is not set.`, { remedy });
        if (value.length < MIN_SECRET_CHARACTERS || !/^[\x20-\x7e]+$/.test(value))
          throw new AdapterError(
            `The secret ${name} must be one line of at least ${MIN_SECRET_CHARACTERS} ASCII characters.`,
            { remedy },
          );
        return [name, value];
      }),
    );
  }

  async #connect(
    project: string,
    integration: Integration,
    adapter: Adapter,
    { values, concealed }: { values: ReadonlyMap<string, string>; concealed: Set<string> },
    options: UseOptions,
  ): Promise<Connection> {
    const problems = fitProblems(integration, adapter);
    if (problems.length > 0)
      throw new AdapterError(`Its adapter has changed: ${describeProblems(problems)}.`, {
        remedy: 'Add the integration again.',
      });

    const { name, auth } = integration;
    const { ports, allowHosts } = this.options;
    const { clock } = ports;
    const url = (integration.url ?? adapter.url ?? '').replace(/\/+$/, '');
    const plain = { ...options, allowHosts, clock, breaker: `${project}/${name}` };
    const secret = (secretName = ''): string => values.get(secretName) ?? '';
    const signing =
      auth &&
      (await signingFor(auth, {
        secret,
        conceal: (value) => void concealed.add(value),
        fetch: createFetch({ ...plain, isRepeatable: () => true }),
        clock,
      }));
    return {
      name,
      url,
      settings: (adapter.settings ?? NO_SETTINGS).parse(integration.settings),
      fetch: createFetch({
        ...plain,
        authenticator: signing && { origin: new URL(url).origin, ...signing },
        isRepeatable: (...request) => adapter.isRepeatable?.(...request) ?? false,
        waitAfter: (response) => adapter.waitAfter?.(response),
      }),
      secret: (slot) => secret(integration.secrets[slot]),
      signal: options.signal,
      sleep: (ms) => clock.sleep(ms, options.signal),
    };
  }
}
