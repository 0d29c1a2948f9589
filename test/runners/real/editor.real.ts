/** The real programs as editors: each is given the snippet that Muster prints for it. */
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { aUser, eventually, listen } from '../../clients/user.js';
import { startMuster } from '../../support/muster.js';

async function setUp(editor: string, file: string, transport: string) {
  const [muster, user] = [await startMuster(() => ''), await aUser()];
  const flags = transport === 'HTTP' ? ['--url', muster.url] : [];
  user.write(file, (await user.muster(['editor', 'settings', editor, ...flags])).stdout);
  return { user, env: { MUSTER_URL: muster.url, MUSTER_API_KEY: muster.key } };
}

describe.each(['stdio', 'HTTP'])('by %s', (transport) => {
  it("Claude Code offers its model Muster's tools", async () => {
    const { user, env } = await setUp('claude-code', '.mcp.json', transport);
    const offered = new Set<string>();
    const model = await listen(async (request, response) => {
      for (const [name] of (await text(request)).matchAll(/mcp__muster__\w+/g)) offered.add(name);
      response.writeHead(400).end('{}');
    });

    const run = user.launch('claude', ['-p', 'Hello', '--mcp-config', '.mcp.json', '--strict-mcp-config'], {
      ...env,
      ANTHROPIC_BASE_URL: model,
      ANTHROPIC_API_KEY: 'test',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    });
    run.child.stdin.end();
    await eventually(() => offered.size > 0);

    expect(offered.size).toBe(16);
    expect(offered).toContain('mcp__muster__submit_task');
  });

  it('OpenCode connects', async () => {
    const { user, env } = await setUp('opencode', 'opencode.json', transport);

    const run = user.launch('opencode', ['mcp', 'list'], {
      ...env,
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
    });
    run.child.stdin.end();

    expect((await run.ended).stdout).toMatch(/✓ muster .*connected/);
  });
});
