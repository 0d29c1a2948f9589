import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseCheck } from '../../clients/cli/input/check.js';
import { readSuppliedFile } from '../../clients/cli/input/files.js';
import { readPlanFile } from '../../clients/cli/input/plan-file.js';
import { printable } from '../../clients/cli/output/terminal.js';
import { aUser } from './user.js';

describe('--check', () => {
  it.each([
    ['node --test', ['node', '--test']],
    [`node  "my test.mjs" 'a && b' ""`, ['node', 'my test.mjs', 'a && b', '']],
    ['npm run build && npm test', ['sh', '-c', 'npm run build && npm test']],
    ['node a.mjs | grep ok', ['sh', '-c', 'node a.mjs | grep ok']],
    ['CI=1 node --test', ['sh', '-c', 'CI=1 node --test']],
    ['node --test *.test.mjs', ['sh', '-c', 'node --test *.test.mjs']],
  ])('reads %s', (text, command) => expect(parseCheck(text).command).toEqual(command));

  it('names a no-break space', () => expect(() => parseCheck('npm\u00a0test')).toThrow('no-break space'));
  it('refuses an open quote', () => expect(() => parseCheck('node "a.mjs')).toThrow('not closed'));
});

describe('--file', () => {
  it('keeps every byte, at the relative path', async () => {
    const { write, cwd } = await aUser();
    const content = '\uFEFFa,b\r\né\r\n';

    const file = readSuppliedFile(join(cwd, write('data/é.csv', content)), cwd);

    expect(file).toEqual({ path: 'data/é.csv', content, executable: false });
  });

  it.each([
    ['latin.txt', Buffer.from('é', 'latin1'), 'not UTF-8'],
    ['wide.txt', Buffer.from('ab', 'utf16le'), 'not UTF-8'],
    ['../above.txt', 'text', 'outside the working folder'],
  ])('refuses %s', async (path, content, reason) => {
    const { write, cwd } = await aUser();

    expect(() => readSuppliedFile(join(cwd, write(path, content)), cwd)).toThrow(reason);
  });
});

describe('--plan', () => {
  const PLAN = { subtasks: [{ id: 'a', agent: 'code', instructions: 'Café' }] };
  const YAML = 'subtasks:\n  - id: a\n    agent: code\n    instructions: Café\n';

  async function read(content: string | Uint8Array) {
    const { write, cwd } = await aUser();
    return readPlanFile(join(cwd, write('plan', content)));
  }

  it.each([
    ['JSON indented with tabs', JSON.stringify(PLAN, null, '\t')],
    ['a bare list', JSON.stringify(PLAN.subtasks)],
    ['YAML as Windows saves it', Buffer.from(`\uFEFF${YAML.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ])('reads %s', async (_name, content) => expect(await read(content)).toEqual(PLAN));

  it.each([
    [`${YAML}    priority: high\n`, /line 5, subtasks\[0\]\.priority/],
    [`${YAML}    after: [b]\n`, /line 2, subtasks\[0\]: unknown field "after"; the fields are id/],
    [`${YAML}    id: b\n`, /line 5: .*unique/],
    [`${YAML}---\n${YAML}`, /line 5: A second document/],
    ['{"subtasks": [\n{"id": "a" "agent": "code"}]}', /line 2/],
    [`\`\`\`yaml\n${YAML}\`\`\`\n`, /line 1: This is a Markdown fence/],
    [YAML.replace('id: ', 'id:\u00a0'), /line 2: It has a no-break space/],
    [`// mine\n${JSON.stringify(PLAN)}`, /line 1: A comment starts with #/],
    ['# nothing\n', /empty/],
  ])('says where %j is wrong', (content, message) => expect(read(content)).rejects.toThrow(message));
});

describe('text for a terminal', () => {
  it('loses escape sequences and controls, and keeps its layout', () => {
    expect(printable('a\x1b[2Jb\x1b]0;title\x07c\r\n\td\x08\x9b1m\u202eé\x1b')).toBe('abc\n\tdé');
  });
});
