/** Answers the desk's questions, where the adapters are. */
import type { Contents } from '../core/contents.js';
import { failed, ok, warning } from '../diagnostics/diagnosis.js';
import type { Problem } from '../errors.js';
import { DESK_TIMEOUT_MS, type Desk, type Named } from './desk.js';
import { AdapterError, faultIn, withRemedy, type Pause } from './errors.js';
import { fitProblems, problemsUnder, type Integrations, type Session } from './integrations.js';
import { storeInput } from './store-input.js';

/** Somebody is waiting for the answer. */
const IMPATIENT = { attempts: 2, maxWaitMs: 2_000, isFresh: true } as const;

const isTransient = (fault: AdapterError | Pause): boolean => 'untilMs' in fault || fault.retryable;

function faultOf(error: unknown): AdapterError | Pause {
  const fault = faultIn(error);
  if (!fault) throw error;
  return fault;
}

const refusal = (error: unknown): Problem[] => [{ field: '', message: withRemedy(faultOf(error)) }];

async function admit(
  { adapter, connection }: Session,
  publishing: Parameters<Desk['admit']>[0]['publishing'],
): Promise<Problem[]> {
  if (!publishing) return adapter.check(connection).then(() => []);
  const { publisher } = adapter;
  if (!publisher) return [{ field: '', message: `The ${adapter.kind} adapter publishes nothing.` }];
  const { data, error } = publisher.options.safeParse(publishing.options);
  if (error) return problemsUnder('options', error);
  await (publisher.admit ? publisher.admit(connection, data, publishing.task) : adapter.check(connection));
  return [];
}

export function createDesk(
  integrations: Integrations,
  contentsOf: (project: string) => Contents,
): Omit<Desk, 'canSearch'> {
  async function use<Result>(
    { project, name }: Named,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    const signal = AbortSignal.timeout(DESK_TIMEOUT_MS);
    const late = new Promise<never>((_, reject) =>
      signal.addEventListener('abort', () => reject(new Error('Late.'))),
    );
    try {
      return await Promise.race([integrations.use(project, name, { ...IMPATIENT, signal }, work), late]);
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new AdapterError(`"${name}" took more than ${DESK_TIMEOUT_MS / 1_000} s.`, { retryable: true });
    }
  }

  return {
    validate: ({ integration }) =>
      integrations.adapters.get(integration.kind).then(
        (adapter) => fitProblems(integration, adapter),
        (error: unknown) => [{ field: 'kind', message: withRemedy(faultOf(error)) }],
      ),

    check: (named) =>
      use(named, async ({ adapter, connection, redact }) =>
        ok(redact(await adapter.check(connection))),
      ).catch((error: unknown) => {
        const fault = faultOf(error);
        if ('untilMs' in fault) return warning(fault.message, 'Ask again after that.');
        return failed(fault.message, fault.remedy ?? "Check the integration's url, settings and secrets.");
      }),

    // A service that is down now may be up when the work is done, and a failed publish can be retried.
    admit: ({ publishing, ...named }) =>
      use(named, (session) => admit(session, publishing)).catch((error: unknown) =>
        isTransient(faultOf(error)) ? [] : refusal(error),
      ),

    read: (question) =>
      use(question, async ({ adapter: { input, kind }, connection, redact }) => {
        if (!input) return [{ field: '', message: `The ${kind} adapter gives no input.` }];
        const { data, error } = input.options.safeParse(question.options);
        if (error) return problemsUnder('options', error);
        const read = await input.read(connection, data, { wantsFiles: question.wantsFiles });
        return storeInput(contentsOf(question.project), read, redact);
      }).catch((error: unknown) =>
        isTransient(faultOf(error)) ? { unavailable: faultOf(error).message } : refusal(error),
      ),
  };
}
