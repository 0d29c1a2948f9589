import { describe, expect, it } from 'vitest';
import { HeadCache } from '../../shared/core/head-cache.js';
import { node, Story } from '../domain/story.js';

describe('the cache of tasks', () => {
  const story = new Story([node('a')]);
  const live = { task: story.task, seq: 1 };
  story.end('a');
  const finished = { task: story.task, seq: 2 };

  it('keeps few of a stream of finished tasks, and loses no live one to them', () => {
    const cache = new HeadCache();
    const ids = Array.from({ length: 10_000 }, (_, index) => `task_${index}`);
    cache.offer('live', live);

    for (const id of ids) for (const head of [live, finished]) cache.offer(id, head);

    expect(cache.get('live')).toBe(live);
    expect(cache.get(ids.at(-1)!)).toBe(finished);
    expect(ids.filter((id) => cache.get(id)).length).toBeLessThan(1_200);
  });

  it('holds the latest state, through an ending and a reopening', () => {
    const cache = new HeadCache();
    const reopened = { ...live, seq: 3 };

    const held = [finished, live, reopened, finished].map(
      (head) => (cache.offer('t', head), cache.get('t')?.seq),
    );

    expect(held).toEqual([2, 2, 3, 3]);
  });
});
