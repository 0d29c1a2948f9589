/** Everything that the API says of what is stored. The paths come from OpenAPI, so a new route is read too. */
import { expect } from 'vitest';
import { apiOf } from '../../support/api.js';
import type { Cast } from './scenario.js';
import type { Stage } from './stages.js';

export interface Answers extends Cast {
  /** Where the clock stood. */
  readonly read_at: string;
  readonly answers: Record<string, unknown>;
}

/** These tell of the running version or its host, and not of what is stored. */
const NOT_STORED =
  /^\/(health|openapi\.json|console|metrics|diagnostics|status|downloads\/.*|skills|integrations\/.*\/check)$/;

/** Whatever is signed afresh, or predicted afresh by a method that may improve, is left out. */
const withoutReckonings = (name: string, value: unknown) =>
  ['seconds_to_finish', 'success'].includes(name) ||
  (typeof value === 'string' && /^http\S+signature=/i.test(value))
    ? undefined
    : value;

/** Built-in definitions belong to the running version. */
const QUERIES: [RegExp, string][] = [
  [/^\/(agents|templates|workflows)$/, '?origin=own'],
  [/\/(file|change)$/, '?path=double.mjs'],
  [/^\/locks$/, '?repository=shop'],
  [/^\/tasks\/[^/]+\/events$/, '?limit=1000'],
];

/** The field of a list's items that goes into a path, where it is not `id`. */
const FIELDS: Record<string, string> = {
  name: 'name',
  schedule: 'name',
  integration: 'name',
  key: 'key',
  version: 'version',
  turn: 'number',
};

export async function readAnswers(stage: Stage, cast: Cast): Promise<Answers> {
  const api = apiOf(stage, stage.key);
  const answers: Record<string, any> = {};

  async function read(path: string): Promise<any> {
    const target = path + (QUERIES.find(([pattern]) => pattern.test(path))?.[1] ?? '');
    if (target in answers) return answers[target];
    const { status, body } = await api.request('GET', target);
    expect(status, `${target}: ${JSON.stringify(body)}`).toBeLessThan(500);
    if (status === 200) answers[target] = body;
    return answers[target];
  }

  async function valuesAt(list: string, parameter: string): Promise<unknown[]> {
    if (list === '/skills') return ['juggling'];
    if (list === '/memory') return ['own'];
    if (list === '/history') return (await read(list)).items.map((item: any) => item.task_id);
    const [, task] = /^(.*)\/(subtasks|executions)$/.exec(list) ?? [];
    const items: any[] = (task ? (await read(task)).subtasks : (await read(list))?.items) ?? [];
    return items.flatMap(
      (item) => item[parameter === 'execution_id' ? parameter : (FIELDS[parameter] ?? 'id')] ?? [],
    );
  }

  async function pathsOf(template: string): Promise<string[]> {
    const [, list, parameter, rest] = /^(.*?)\/\{(\w+)\}(.*)$/.exec(template) ?? [];
    if (!list) return [template];
    const paths: string[] = [];
    for (const value of await valuesAt(list, parameter!))
      paths.push(...(await pathsOf(`${list}/${encodeURIComponent(String(value))}${rest}`)));
    return paths;
  }

  const empty: string[] = [];
  for (const [template, methods] of Object.entries<any>((await api.get('/openapi.json')).paths)) {
    if (!methods.get || NOT_STORED.test(template)) continue;
    const bodies = [];
    for (const path of await pathsOf(template)) bodies.push(await read(path));
    if (!bodies.some((body) => body && body.items?.length !== 0)) empty.push(template);
  }
  // A suggestion takes a long history, and is worked out from it on reading.
  expect(empty, 'The scenario stores nothing for these routes').toEqual(['/tasks/{task_id}/suggestions']);

  const stored = JSON.stringify(answers, withoutReckonings);
  return { read_at: new Date(Date.now()).toISOString(), ...cast, answers: JSON.parse(stored) };
}

/** A later version may add fields. It may not drop or change one, nor add or drop an item of a list. */
export async function expectAnswers(stage: Stage, { answers, keys, tasks }: Answers): Promise<void> {
  const api = apiOf(stage, stage.key);
  for (const [path, answer] of Object.entries(answers))
    expect.soft((await api.request('GET', path)).body, path).toMatchObject(answer as object);

  const list = (key: string) => apiOf(stage, key).request('GET', '/tasks');
  for (const key of [keys.viewer, keys.session]) expect(await list(key)).toMatchObject({ status: 200 });
  expect(await list(keys.revoked)).toMatchObject({ status: 401 });
  expect((await list(keys.other)).body.items).toMatchObject([{ status: 'completed' }]);
  for (const id of [tasks.deleted, tasks.erased])
    expect(await api.request('GET', `/tasks/${id}`)).toMatchObject({ status: 404 });
}
