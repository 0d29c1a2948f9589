import { describe, expect, it } from 'vitest';
import { BUILT_IN_ROLES, createAgentCatalog } from '../../shared/agents/catalog.js';
import { compileSchema } from '../../shared/agents/json-schema.js';
import { reviewAll } from '../../shared/definitions/review.js';
import { describeProblem } from '../../shared/errors.js';
import { createModels } from '../../shared/models/index.js';
import { parseSettings } from '../../shared/settings.js';

const builtIns = createAgentCatalog();
const standards = {
  builtIns,
  models: createModels(parseSettings({}).models),
  findWorkflow: async () => undefined,
  skills: async () => [],
};

const check = (path: string, text: string) => reviewAll([{ path, text }], standards);
const problemsIn = async (path: string, text: string) =>
  (await check(path, text)).flatMap(({ problems }) => problems.map(describeProblem)).join('\n');

const HEAD = 'role: analysis\nprompt: Hello.\n';
const schema = (property: string) =>
  `${HEAD}output_schema:\n  type: object\n  properties:\n    a: ${property}\n`;

describe('a definition', () => {
  it('means the same in YAML, JSON and Markdown', async () => {
    const fields = { role: 'code', tools: ['read_file'], prompt: 'One.\n\n---\nTwo.' };
    const candidates = await Promise.all([
      check('a.yaml', '---\nrole: code\ntools:\n  - read_file\nmodel:\nprompt: |\n  One.\n\n  ---\n  Two.\n'),
      check('a.json', JSON.stringify(fields, null, '\t')),
      check('a.md', '\n---\nname: a\nrole: code\ntools: [read_file]\n---\n\nOne.\n\n---\nTwo.\n'),
    ]);

    for (const [candidate] of candidates)
      expect(candidate!.addition!.content.fields).toEqual({ ...fields, description: 'One.' });
  });

  it.each([
    [`${HEAD}tools: [read_file, raed_file]`, /:3:20: tools\[1\]: .*unknown tool; did you mean "read_file"/],
    [
      `${HEAD}tools:\n  - run_command`,
      /:4:5: .*in AWS the role analysis cannot reach; give the agent the role code/,
    ],
    [`${HEAD}finishes_when: checks_pass`, /:3:1: finishes_when: needs the sandbox/],
    [`${HEAD}tools: read_file, list_files`, /:3:8: tools: must be a list/],
    [`${HEAD}skils: [a]`, /:3:1: skils: is an unknown field; did you mean "skills"/],
    [`${HEAD}fallback_models: [olama::x]`, /:3:19: fallback_models\[0\]: .*one of: .*ollama/],
    [`${HEAD}max_turns: 5000`, /:3:12: max_turns: .*1000/],
    [`${HEAD}role: code`, /:3:1: "role" is given twice; keep one/],
    [`${HEAD}name: b`, /:3:7: name: the agent is named "a"/],
    [`${HEAD}input_schema: &a { b: *a }`, /:1:1: it cannot be read/],
    [`${HEAD}---\n${HEAD}`, /:3:1: a second document/],
    ['role: coder\nprompt: x', /:1:7: role: is not a choice; did you mean "code"/],
    ['role: code', /:1:1: prompt: is missing; give text/],
    ['role: code\nprompt: {{ goal }}', /:2:9: a text that starts with "\{\{" needs quotes/],
    ['role: code\nprompt: Note: this', /:2:9: .*put a value that holds ": " in quotes/],
    ['role: code\nprompt: |\n  A.\n  Do {{ gaol }}.', /:4:6: prompt: "gaol" is an unknown variable.*"?goal/],
    ['Just some words.', /:1:1: this is not a set of fields/],
    [schema('{ type: strng }'), /:6:16: output_schema.properties.a.type: .*"string"/],
    [schema('{ typ: string }'), /:6:15: .*unknown keyword: "typ"/],
    [schema('{ pattern: "(?=a)" }'), /:6:19: .*no lookarounds/],
    [schema('{ $ref: "https://example.invalid/a" }'), /:6:16: .*refer only to parts of this schema/],
    [schema('{ $ref: "#" }'), /:4:3: output_schema: .*endless/],
    [`${HEAD}input_schema: { type: array }`, /:3:23: input_schema.type: must be "object"/],
  ])('is refused with a line, a column and a remedy: %j', async (text, expected) => {
    expect(await problemsIn('a.yaml', text)).toMatch(expected);
  });

  it.each([
    [
      'a.md',
      '---\nrole: code\n---\n\nFine.\nBut {{ input.x }}.',
      /^a.md:6:5: prompt: "input.x" is an unknown/,
    ],
    ['a.md', '---\nrole: code\nYou are.', /^a.md:1:1: the front matter is not closed/],
    [
      'a.md',
      '---\nrole: code\nprompt: a\n---\nb',
      /^a.md:3:1: the text below the front matter is the prompt/,
    ],
    ['a.json', '{\n  "role": "code"\n  "prompt": "x"\n}', /^a.json:\d:\d+: /],
    ['a.yaml', `${HEAD}runner: codex\nmodel: --help`, /^a.yaml:4:8: model: give the name of a model/],
    ['a b.yaml', HEAD, /"a b" cannot be a name/],
    ['templates/correct_answer.md', 'No:\n {{ problm }}', /:2:2: text: .*did you mean "problem"/],
    ['templates/my-phrases.yaml', 'mend: Go.\ntitle_file: At {{ pth }}', /:2:16: title_file: .*"path"/],
    ['templates/planner.md', 'Plan.', /"planner" is an agent/],
  ])('is located in %s too', async (path, text, expected) => {
    expect(await problemsIn(path, text)).toMatch(expected);
  });

  it.each([
    ['reviewer', 'tools: [read_file, write_file]', 'could make the reviewer an author'],
    ['reviewer', 'runner: {access: write}', 'could make the reviewer an author'],
    ['coordinator', 'runner: codex', 'cannot wait for a runner'],
    ['reviewer', 'tools: []', 'must include read_file'],
    ['reviewer', 'role: code', 'has the role reviewer'],
    ['reviewer', 'blind: true', 'cannot be changed for the reviewer'],
    ['validator', 'blind: true', 'cannot be changed for the validator'],
    ['publisher', 'shares_output: true', 'cannot be changed for the publisher'],
    ['code', 'keeps_behaviour: true', 'a test that turns green'],
    ['tester', 'may_write: anything', 'a test that turns green'],
    ['architect', 'keeps_behaviour: false\ntools: [write_file]', 'instructions for its reviewer'],
    ['architect', 'in_a_team: [write_file]', 'instructions for its reviewer'],
    ['architect', 'tools: [delegate]', 'instructions for its reviewer'],
    ['architect', 'runner: codex', 'instructions for its reviewer'],
    ['reviewer', 'in_a_team: [write_file]', 'cannot be changed for the reviewer'],
    ['code', 'mended_by: reviewer', 'must never be an author'],
  ])('cannot weaken the gate: %s with %j', async (name, text, reason) => {
    expect(await problemsIn(`${name}.yaml`, text)).toContain(reason);
  });

  it('is warned of a model with no price, a variable left out, and a phrase that is nearly built in', async () => {
    const candidates = await reviewAll(
      [
        { path: 'a.yaml', text: `${HEAD}model: gpt-nothing` },
        { path: 'templates/phrases.yaml', text: 'correct_answer: Again.\ntitle_gaol: Aim' },
      ],
      standards,
    );

    expect(candidates.map(({ problems, warnings }) => [problems, warnings.map(describeProblem)])).toEqual([
      [[], [expect.stringMatching(/^a.yaml:3:8: model: "gpt-nothing" is an unknown model/)]],
      [[], [expect.stringContaining('leaves out {{ problem }}')]],
      [[], [expect.stringMatching(/:2:1: .*did you mean "title_goal"/)]],
    ]);
  });

  it('may be any built-in, as it stands', async () => {
    const agents = [...BUILT_IN_ROLES.keys()].map(async (name) => ({
      path: `${name}.md`,
      text: await builtIns.sourceOf(name),
    }));
    const templates = [...(await builtIns.templates())].map(([name, text]) => ({
      path: `templates/${name}.md`,
      text,
    }));

    const candidates = await reviewAll([...(await Promise.all(agents)), ...templates], standards);

    expect(candidates.length).toBeGreaterThan(100);
    expect(candidates.flatMap(({ problems, warnings }) => [...problems, ...warnings])).toEqual([]);
  });
});

describe("a user's pattern", () => {
  it('cannot backtrack', async () => {
    const properties = { a: { type: 'string', pattern: '^(a+)+$' }, b: { type: 'string', pattern: '^b$' } };
    const compiled = await compileSchema({ type: 'object', properties });
    const parser = 'parser' in compiled ? compiled.parser : expect.unreachable();

    expect(parser.safeParse({ a: `${'a'.repeat(200)}!`, b: 'b' }).error?.issues).toMatchObject([
      { path: ['a'] },
    ]);
  });
});
