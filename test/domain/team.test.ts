import { describe, expect, it } from 'vitest';
import type { AgentRequest } from '../../shared/domain/requests.js';
import { openEscalations } from '../../shared/domain/task.js';
import { DONE, FAILED, node, Story } from './story.js';

const claiming = (id: string, depends_on: string[] = []) => node(id, depends_on, { claims: ['src'] });

describe('a lock', () => {
  it.each([
    ['depends on', ['a']],
    ['comes after', ['first']],
  ])('is given up in a rollback by a subtask that %s the undone holder', (_, depends_on) => {
    const story = new Story([node('first'), claiming('a', ['first']), claiming('b', depends_on)]);
    story.end('first');
    story.end('a', { ...DONE, workspace: 'undone', wrote_files: true });
    story.end('b', FAILED);

    story.when({ command: { type: 'roll_back', subtask_id: 'first' } });
    story.nowMs += 60_000;
    story.when({ command: { type: 'resume' } });

    expect(story.queued).toEqual(['a']);
    story.end('a', { ...DONE, workspace: 'redone', wrote_files: true });
    expect(story.dispatch('b').workspaces).toEqual(['redone']);
  });

  it('that is no longer wanted takes its question to a person with it', () => {
    const story = new Story([claiming('a')], { repository: 'r' });
    story.nowMs += 3_600_000;
    story.tell();
    expect(openEscalations(story.task)).toMatchObject([{ kind: 'lock' }]);

    story.when({
      command: {
        type: 'edit_plan',
        edit: { subtasks: [{ ...story.subtask('a'), claims: undefined }], remove: [] },
      },
    });
    story.end('a');

    expect(story.task.status).toBe('completed');
  });

  it('is asked of other tasks only a few at a time, however large the plan', () => {
    const plan = Array.from({ length: 300 }, (_, n) => node(`s${n}`, [], { claims: [`src/${n}.ts`] }));
    const story = new Story(plan, { repository: 'r', max_parallel: 2 });
    expect(story.task.locks).toHaveLength(16);

    story.tell({ type: 'locks_granted', numbers: story.task.locks.map(({ number }) => number) });

    expect([story.queued, story.task.locks.length]).toEqual([['s0', 's1'], 16]);
  });
});

describe('a new attempt of a parent', () => {
  it('may have as many children as the first', () => {
    const story = new Story([node('a')], { max_parallel: 32 });
    const request: AgentRequest = {
      type: 'delegate',
      agent: { name: 'code', role: 'code' },
      instructions: 'Go.',
      workspace: null,
    };
    const delegateAll = () =>
      story.end('a', { kind: 'waiting', request_id: 1, requests: Array(32).fill(request) });
    delegateAll();
    story.tell(...story.queued.map((id) => story.ending(id)));
    story.end('a', FAILED);
    story.nowMs += 60_000;
    story.tell();

    delegateAll();

    expect(story.queued).toHaveLength(32);
  });
});
