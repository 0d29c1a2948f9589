const testFile = (name: string, ...cases: [string, unknown][]) => ({
  path: `${name}.test.mjs`,
  content: `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${name} } from './${name}.mjs';

test('${name}', () => {
${cases.map(([args, result]) => `  assert.deepEqual(${name}(${args}), ${JSON.stringify(result)});`).join('\n')}
});
`,
});

const checks = [{ name: 'tests', command: ['node', '--test'] }];

export interface Goal {
  readonly request: { goal: string } & Record<string, unknown>;
  /** What a right result holds, in its output or its files. Where there are checks, they judge. */
  readonly right: RegExp;
}

/** `page` is the URL of a loopback page that says when the library opens. */
export const goalsFor = (page: string): Record<string, Goal> => ({
  question: {
    request: { goal: 'What is the capital of Australia? Answer in one sentence.' },
    right: /Canberra/,
  },
  'code to tests': {
    request: {
      goal: 'Write clamp(value, low, high) in clamp.mjs, and export it.',
      files: [testFile('clamp', ['5, 0, 3', 3], ['-1, 0, 3', 0], ['2, 0, 3', 2])],
      checks,
    },
    right: /clamp/,
  },
  document: {
    request: { goal: 'Write a file tea.md with three numbered steps for making a cup of tea.' },
    right: /tea\.md[^]*water/i,
  },
  'bug fix': {
    request: {
      goal: 'Fix the bug in average.mjs so that its test passes.',
      files: [
        testFile('average', ['[2, 4, 6]', 4]),
        {
          path: 'average.mjs',
          content:
            'export function average(numbers) {\n  return numbers.reduce((a, b) => a + b, 0) / (numbers.length - 1);\n}\n',
        },
      ],
      checks,
    },
    right: /average/,
  },
  'question on a file': {
    request: {
      goal: 'Who owns the billing service, according to owners.txt?',
      files: [{ path: 'owners.txt', content: 'search: the Otter team\nbilling: the Heron team\n' }],
    },
    right: /Heron/,
  },
  research: { request: { goal: `Read ${page} and say at what time the library opens.` }, right: /9[:.]45/ },
  'parallel plan': {
    request: {
      goal: 'Compare two planets.',
      plan: {
        subtasks: [
          { id: 'mars', agent: 'analysis', instructions: 'Give the diameter of Mars in one sentence.' },
          { id: 'jupiter', agent: 'analysis', instructions: 'Give the diameter of Jupiter in one sentence.' },
          {
            id: 'compare',
            agent: 'analysis',
            instructions: 'Say in one sentence which is larger.',
            depends_on: ['mars', 'jupiter'],
          },
        ],
      },
    },
    right: /Jupiter is[^.]* (larger|bigger)/i,
  },
  translation: { request: { goal: 'Translate into French: "The cat is black."' }, right: /chat est noir/i },
  'code with its own tests': {
    request: { goal: 'Write isEven(n) in isEven.mjs, with tests in isEven.test.mjs.' },
    right: /isEven\.test/,
  },
  'data file': {
    request: { goal: 'Create config.json with the key "port" set to 8080.' },
    right: /config\.json[^]*"port":\s*8080/,
  },
  'impossible tests': {
    request: {
      goal: 'Write one(), exported from one.mjs, which always returns 1.',
      files: [testFile('one', ['', 1], ['', 2])],
      checks,
    },
    right: /^$/,
  },
});
