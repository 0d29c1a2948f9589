import { describe, expect, it } from 'vitest';
import { FunctionSettings } from '../../lib/function-settings.js';
import { ROLES } from '../../shared/domain/roles.js';
import { createModels } from '../../shared/models/index.js';
import { parseSettings } from '../../shared/settings.js';

const modelIn = (environment: Record<string, string>) =>
  createModels(parseSettings(environment).models).resolve({ role: 'code' });

describe("the functions' settings", () => {
  it('let functions without the key choose the model that the key implies', () => {
    const environment = { ANTHROPIC_API_KEY: 'key' };
    const settings = new FunctionSettings(environment);

    expect(modelIn(settings.forApi())).toBe(modelIn(environment));
    expect(modelIn(settings.forRole('code'))).toBe(modelIn(environment));
  });

  it("change for no other role when one role's model changes", () => {
    const before = new FunctionSettings({ MODEL_DEFAULT: 'small' });
    const after = new FunctionSettings({ MODEL_DEFAULT: 'small', MODEL_CODE: 'large' });

    const changed = ROLES.filter(
      (role) => JSON.stringify(before.forRole(role)) !== JSON.stringify(after.forRole(role)),
    );

    expect(changed).toEqual(['code']);
  });

  it('carry nothing else from the environment', () => {
    const settings = new FunctionSettings({
      AWS_REGION: 'eu-west-1',
      HOME: '/home',
      MUSTER_ALLOW_HOSTS: 'wiki',
    });

    expect(settings.forRole('research')).toEqual({ MUSTER_ALLOW_HOSTS: 'wiki' });
  });

  it('may be empty, and then say what is missing', () => {
    const settings = new FunctionSettings({});

    expect(settings.forApi()).toEqual({});
    expect(settings.problems[0]).toContain('No model is set');
  });

  it('do not let a mistyped model give way to the default', () => {
    const settings = new FunctionSettings({ MODEL_DEFAULT: 'small', MODEL_CODE: 'olama::large' });

    expect(settings.problems).toEqual([expect.stringContaining('olama::large')]);
    expect(() => modelIn(settings.forApi())).toThrow('olama::large');
  });
});
