import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseKeyName } from '../../clients/cli/input/model-key.js';
import { startMuster } from '../support/muster.js';
import { anAwsAccount, outputsOf, type FakeStack } from './aws-account.js';
import { aUser } from './user.js';

const STAGE = ['--stage', 'dev'];

async function anOwner(url = 'http://127.0.0.1:9', adminKey?: string) {
  const stacks: Record<string, FakeStack> = { 'Muster-dev': { outputs: outputsOf(url) } };
  const [user, account] = await Promise.all([aUser(), anAwsAccount(stacks, adminKey)]);
  function run(args: string[], input: string | Buffer = '', env: object = {}) {
    const { child, ended } = user.start(args, { ...account.env, ...env });
    child.stdin.end(input);
    return ended;
  }
  return { user, account, stacks, run };
}

describe('muster login', () => {
  it('finds the URL and the key, and later commands go to the same stack and account', async () => {
    const muster = await startMuster(() => '');
    const { user, account, stacks, run } = await anOwner(muster.url, muster.key);
    mkdirSync(join(user.home, '.aws'));
    writeFileSync(
      join(user.home, '.aws/config'),
      '[profile work]\nregion=ap-south-1\naws_access_key_id=work\naws_secret_access_key=work\n',
    );
    const noRegion = { AWS_REGION: undefined };

    const login = await run(['login', ...STAGE, '--aws-profile', 'work'], '', noRegion);
    const [list, set] = await Promise.all([
      user.muster(['list', '--json']),
      run(['secrets', 'set', 'OPENAI_API_KEY'], 'sk-one\n', noRegion),
    ]);
    stacks['Muster-dev'] = { outputs: outputsOf('http://127.0.0.1:9') };
    const elsewhere = await run(['secrets', 'remove', 'OPENAI_API_KEY'], '', noRegion);

    expect(login).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^Logged in .*Muster-dev.*\n.*\n$/),
    });
    expect(list).toMatchObject({ code: 0, stdout: '[]\n', stderr: expect.stringContaining('saved profile') });
    expect(set).toMatchObject({ code: 0, stderr: expect.stringContaining('within two minutes') });
    expect(elsewhere).toMatchObject({ code: 2, stderr: expect.stringContaining('but you logged in to') });
    expect(account.modelKeys()).toEqual({ OPENAI_API_KEY: 'sk-one' });
    expect(new Set(account.calls.map((call) => `${call.accessKey} ${call.region}`))).toEqual(
      new Set(['work ap-south-1']),
    );
  });
});

describe('muster secrets', () => {
  it('takes clean values from a pipe, .env and a prompt at once, and shows only their names', async () => {
    const { user, account, run } = await anOwner();
    user.write('.env', 'OPENAI_API_KEY=sk-stale\r\nGEMINI_API_KEY=sk-saved\r\n');
    const atPrompt = user.atTerminal(['secrets', 'set', 'ANTHROPIC_API_KEY', ...STAGE], account.env);

    const runs = await Promise.all([
      run(['secrets', 'set', 'OPENAI_API_KEY', ...STAGE], Buffer.from('\uFEFFsk-piped\r\n', 'utf16le')),
      run(['secrets', 'set', 'GEMINI_API_KEY', ...STAGE]),
      atPrompt.says(/_KEY: /).then(() => (atPrompt.child.stdin.write('sk-typed\r'), atPrompt.ended)),
    ]);
    const list = await run(['secrets', 'list', ...STAGE]);

    expect(account.modelKeys()).toEqual({
      OPENAI_API_KEY: 'sk-piped',
      GEMINI_API_KEY: 'sk-saved',
      ANTHROPIC_API_KEY: 'sk-typed',
    });
    expect(list.stdout).toBe('ANTHROPIC_API_KEY\nGEMINI_API_KEY\nOPENAI_API_KEY\n');
    expect(JSON.stringify(runs)).not.toContain('sk-');
  });

  it('keeps the value out of every complaint, and points a local user to .env', async () => {
    const { account, run } = await anOwner();
    account.refusals.PutSecretValue = 'AccessDeniedException';
    const set = (args: string[]) => run(['secrets', 'set', ...args], 'sk-value', { MUSTER_DEBUG: '1' });

    const runs = await Promise.all([
      set(['OPENAI_API_KEY', ...STAGE]),
      set(['OPENAI_API_KEY', '--value=sk-value']),
      set(['OPENAI_API_KEY=sk-value']),
      set(['OPENAI_API_KEY']),
    ]);

    expect(runs).toMatchObject([
      { code: 4, stderr: expect.stringMatching(/denied access.*PutSecretValue/) },
      { code: 2, stderr: expect.stringContaining('Give only the name') },
      { code: 2, stderr: expect.stringContaining('Give the name alone') },
      { code: 2, stderr: expect.stringContaining('takes its keys from .env') },
    ]);
    expect(JSON.stringify(runs)).not.toContain('sk-value');
  });

  it.each([
    ['OPENAI_KEY', 'Did you mean OPENAI_API_KEY?'],
    ['bedrock', 'Did you mean AWS_BEARER_TOKEN_BEDROCK?'],
    ['MODEL_CODE', 'put it in .env'],
    ['sk-value', 'Give one of: OPENAI_API_KEY'],
  ])('advises on the name %s', (name, advice) => {
    expect(() => parseKeyName(name)).toThrow(advice);
  });
});
