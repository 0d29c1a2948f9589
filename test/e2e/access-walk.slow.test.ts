/** Tries every operation in the OpenAPI document with keys that must not get through. */
import { describe, expect, it } from 'vitest';
import { KEYLESS, LESSER, NOT_FOR_KEYS, SECRET, startTwoProjects } from './support/operations.js';

describe('every operation', () => {
  it('refuses a missing, unknown, altered or revoked key, but for those that the contract leaves open', async () => {
    const { muster, keys, operations, guarded, state } = await startTwoProjects();
    await muster.request('DELETE', `/keys/${keys.operator.id}`);
    const { secret } = keys.admin;
    const altered = [
      secret.replace('_default_', '_other_'),
      secret.slice(0, -1) + (secret.endsWith('0') ? '1' : '0'),
    ];
    const before = await state();

    for (const { name, send } of guarded) {
      for (const key of [undefined, 'wrong', ...altered, keys.operator.secret])
        expect((await send(key)).status, name).toBe(401);
    }

    expect(operations.filter(({ isKeyless }) => isKeyless).map(({ name }) => name)).toEqual(KEYLESS);
    expect(await state()).toEqual(before);
  });

  it('refuses each lesser role, and admits its own', async () => {
    const { muster, keys, guarded, state } = await startTwoProjects();
    const secretOf = (role: string) => keys[role as keyof typeof keys]?.secret ?? muster.key;
    const before = await state();

    for (const { name, role, send } of guarded) {
      expect(LESSER, name).toHaveProperty(role);
      for (const lesser of LESSER[role]!) {
        expect(await send(secretOf(lesser)), `${name} as ${lesser}`).toEqual({
          status: 403,
          text: expect.stringContaining(`has the role ${lesser}`),
        });
      }
    }
    expect(await state()).toEqual(before);

    // These come last, since they take away what other operations need.
    const isLast = ({ name }: { name: string }) =>
      +['revokeKey', 'deleteSchedule', 'deleteIntegration', 'deleteWebhook', 'deleteChannel'].includes(name);
    for (const { name, role, send } of guarded.toSorted((a, b) => isLast(a) - isLast(b)))
      expect([200, 201, 202, 409], `${name}, with its body from test/e2e/support/operations.ts`).toContain(
        (await send(secretOf(role))).status,
      );
  });

  it('lets a viewer change nothing but whether it is signed in', async () => {
    const { muster } = await startTwoProjects();
    const { paths } = await muster.get('/openapi.json');

    const changes = Object.values<any>(paths).flatMap((methods) =>
      Object.entries<any>(methods).filter(([method]) => method !== 'get'),
    );

    expect(changes.length).toBeGreaterThan(20);
    const open = changes.filter(([, operation]) => operation['x-role'] === 'viewer');
    // The tools behind /mcp call these same operations, with the same key.
    expect(open.map(([, { operationId }]) => operationId)).toEqual([
      'createSignIn',
      ...NOT_FOR_KEYS,
      'sendMcpMessage',
    ]);
  });

  it("shows another project's admin nothing, and lets it change nothing", async () => {
    const { ids, stranger, guarded, state } = await startTwoProjects();
    const before = await state();

    // What it writes under a name comes last, so that until then the name is only the first project's.
    for (const { name, role, hasIds, send } of guarded.toSorted(
      (a, b) => +a.name.startsWith('put') - +b.name.startsWith('put'),
    )) {
      const { status, text } = await send(stranger);
      const admitted = [...NOT_FOR_KEYS, 'proposeExperienceVersion'].includes(name) ? [409] : [200, 201, 202];
      expect(role === 'owner' ? [403] : hasIds ? [404] : admitted, name).toContain(status);
      expect(text, name).not.toContain(SECRET);
      // The stranger's own audit log rightly repeats the ids that it tried.
      if (!hasIds && name !== 'listAudit') expect(text, name).not.toContain(ids.task_id);
    }

    expect(await state()).toEqual(before);
  });
});
