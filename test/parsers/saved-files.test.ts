/** Each format that people write, in each way that their editors and shells save it. */
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readProblems } from '../../clients/cli/eval/problem-file.js';
import { readPlanFile } from '../../clients/cli/input/plan-file.js';
import { inputsOf } from '../../clients/cli/input/workflow-inputs.js';
import { listFolder } from '../../clients/cli/project/folder.js';
import { readProfiles } from '../../clients/cli/runner/profiles.js';
import { Project } from '../../shared/checks/project.js';
import { pipInstallOf } from '../../shared/environments/python-requirements.js';
import { registriesOf } from '../../shared/environments/registries.js';
import { parseSettings } from '../../shared/settings.js';
import { aUser } from '../clients/user.js';
import { startMuster } from '../support/muster.js';

const utf16 = (text: string): Buffer => Buffer.from(`\uFEFF${text}`, 'utf-16le');

const SAVED: Record<string, (text: string) => string | Buffer> = {
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'with mixed line ends': (text) => text.replace('\n', '\r\n'),
  'with a byte-order mark': (text) => `\uFEFF${text}`,
  'by PowerShell': (text) => utf16(text.replaceAll('\n', '\r\n')),
  'as big-endian UTF-16': (text) => utf16(text).swap16(),
  'with no last line end': (text) => text.trimEnd(),
  'with blank lines around it': (text) => `\n${text}\n  \n\n`,
};

const PLAN = 'subtasks:\n  - id: a\n    agent: analysis\n    instructions: Count the cafés\n';
const PROFILES = 'checks:\n  db:\n    env:\n      PYTHON: café\n';
const { installs } = parseSettings({});

type Reader = (path: string, folder: string, bytes: Buffer) => unknown;

const readInputs: Reader = (inputs) => inputsOf({ inputs });
const readRegistries: Reader = (path, HOME) => registriesOf(installs, { HOME, PIP_CONFIG_FILE: path });

/** By a file's name: a clean sample, its reader, and something that the result must hold. */
const FILES: Record<string, [string, Reader, string]> = {
  'plan.yaml': [PLAN, readPlanFile, 'cafés'],
  'plan.json': ['[\n{"id": "a", "agent": "code", "instructions": "é"}\n]\n', readPlanFile, 'é'],
  'inputs.yaml': ['topic: café\nsizes: [1, 2.5]\n', readInputs, '2.5'],
  'profiles.yaml': [PROFILES, (path) => [...readProfiles(path).checks], 'café'],
  'suite.jsonl': [
    ['a', 'é'].map((id) => `${JSON.stringify({ id, goal: 'Go', hidden: { checks: ['true'] } })}\n`).join(''),
    readProblems,
    'é',
  ],
  '.gitignore': [
    '*.txt\n!café.txt\n',
    async (_, folder) => {
      for (const name of ['secret.txt', 'café.txt']) writeFileSync(join(folder, name), '');
      return (await listFolder(folder)).entries.map(({ path }) => path).sort();
    },
    '[".gitignore","café.txt"]',
  ],
  '.npmrc': ['registry=http://npm.test/\n//npm.test/:_authToken="t"\n', readRegistries, '"Bearer t"'],
  'pip.conf': ['[global]\nindex-url = http://pypi.test/simple\n', readRegistries, 'pypi.test'],
  'requirements.txt': [
    'attrs==1.0 \\\n  --hash=sha256:0\n# café\nsix\n',
    (_, __, bytes) =>
      pipInstallOf(new Project([{ path: 'requirements.txt', bytes, executable: false }]), '.')?.files.map(
        (file) => Buffer.from(file.bytes).toString(),
      ),
    'attrs==1.0\\nsix',
  ],
};

async function readAs(name: string, content: string | Buffer): Promise<unknown> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'muster-saved-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), content);
  return FILES[name]![1](join(folder, name), folder, Buffer.from(content));
}

describe('a file', () => {
  it.each(Object.entries(FILES))(
    '%s is read the same however it is saved',
    async (name, [sample, , held]) => {
      const clean = await readAs(name, sample);

      expect(JSON.stringify(clean)).toContain(held);
      for (const [how, save] of Object.entries(SAVED))
        expect(await readAs(name, save(sample)), how).toEqual(clean);
    },
  );

  it.each([
    ['plan.yaml', PLAN.replace('cafés', 'cafés in issue #12'), /line 4: .*starts a comment/],
    ['plan.yaml', Buffer.from(PLAN, 'latin1'), /Save it as UTF-8/],
    ['inputs.yaml', 'bug: See issue #12\n', /:1:6: .*starts a comment/],
    ['inputs.yaml', 'python: 3.10\n', /3\.10 would be read as 3\.1; .*"3\.10" for the text/],
    ['inputs.yaml', 'id: 12345678901234567890\n', /would be read as 12345678901234567000/],
    ['profiles.yaml', PROFILES.replace('café', '3.10'), /:4:15: 3\.10 would be read as 3\.1/],
    ['profiles.yaml', PROFILES.replace('PYTHON: ', '\u00a0PYTHON:\u00a0x\n      A: '), /no-break space/],
    ['profiles.yaml', `\`\`\`yaml\n${PROFILES}\`\`\`\n`, /:1:1: this line is neither YAML nor JSON/],
    ['suite.jsonl', '[\n{"id": "a"}\n]\n', /line 1: .*one whole JSON object on each line/],
  ])('%s that is in doubt is refused with the cause (%#)', async (name, content, cause) => {
    await expect(readAs(name, content)).rejects.toThrow(cause);
  });
});

describe('a body', () => {
  const BODIES = {
    '/agents/yaml': 'role: analysis\nprompt: Write a résumé.\n',
    '/agents/markdown': '---\nrole: analysis\n---\nWrite a résumé.\n\nBe brief.\n',
    '/templates/style': 'text: Write a résumé.\n',
    '/workflows/count': PLAN,
    '/schedules/yearly': "cron: '@yearly'\ngoal: Write a résumé.\n",
    '/context/note': '{\n  "value": "résumé"\n}\n',
  };

  it('is read the same however it is saved', async () => {
    const muster = await startMuster(() => 'ok');
    const meaningOf = async (path: string, body: string | Buffer) => {
      const { prompt, text, subtasks, definition, value } = await muster.put(path, Buffer.from(body));
      return prompt ?? text ?? subtasks ?? definition ?? value;
    };

    for (const [path, sample] of Object.entries(BODIES)) {
      const clean = await meaningOf(path, sample);
      expect(JSON.stringify(clean)).toContain('é');
      for (const [how, save] of Object.entries(SAVED))
        expect(await meaningOf(path, save(sample)), `${path} ${how}`).toEqual(clean);
    }
  });
});

describe('.env', () => {
  it('is read as PowerShell saves it, and refused with a setting in small letters', async () => {
    const [muster, user] = [await startMuster(() => 'ok'), await aUser()];
    const settings = `export MUSTER_URL = "${muster.url}" # ours\r\nMUSTER_API_KEY=${muster.key}\r\n`;

    user.write('.env', utf16(settings));
    expect(await user.muster(['list'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('from MUSTER_URL'),
    });

    user.write('.env', settings.replace('MUSTER_URL', 'muster_url'));
    expect(await user.muster(['list'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Write it as MUSTER_URL'),
    });
  });
});
