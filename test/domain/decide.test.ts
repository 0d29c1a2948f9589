import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildGraph } from '../../shared/domain/graph.js';
import { isActive } from '../../shared/domain/subtask.js';
import { DONE, FAILED, node, Story } from './story.js';

const FATAL = { ...FAILED, retryable: false };
const starved = (tokens: number) =>
  ({ kind: 'starved', scope: 'task', needed: { tokens, nano_usd: 0 }, budget_revision: 0 }) as const;

describe('scheduling', () => {
  it('releases by priority, then by longest remaining path, then in plan order', () => {
    const story = new Story(
      [node('short'), node('long'), node('tail', ['long']), node('urgent', [], { priority: 1 })],
      { max_parallel: 1 },
    );
    const order: string[] = [];

    while (story.queued[0]) {
      order.push(story.queued[0]);
      story.end(story.queued[0]);
    }

    expect(order).toEqual(['urgent', 'long', 'short', 'tail']);
    expect(story.task.status).toBe('completed');
  });

  it('runs a join once, with both inputs, when its parents report together and twice', () => {
    const story = new Story([node('a'), node('b'), node('join', ['a', 'b'])]);
    const reports = ['a', 'b'].map((id) => story.ending(id, { ...DONE, output: id }, 10));

    const events = story.tell(...reports, ...reports);

    expect(events.filter((type) => type === 'subtask.queued')).toHaveLength(1);
    expect(story.dispatch('join').inputs.map(({ output }) => output)).toEqual(['a', 'b']);
    expect(story.task.usage.input_tokens).toBe(20);
    expect(story.tell(...reports)).toEqual([]);
  });

  it('keeps its indexes equal to a rebuild, and never idles with work ready, whatever happens', () => {
    const plans = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 10 });
    const moves = fc.array(
      fc.tuple(
        fc.nat(),
        fc.constantFrom('done', 'fail', 'cancel_subtask', 'retry_subtask', 'prioritize_subtask', 'roll_back'),
      ),
      { size: 'medium' },
    );

    fc.assert(
      fc.property(plans, moves, (plan, steps) => {
        const story = new Story(
          plan.map((edges, index) => node(`s${index}`, index ? edges.map((edge) => `s${edge % index}`) : [])),
          { max_parallel: 2 },
        );
        for (const [number, move] of steps) {
          const subtask_id = `s${number % plan.length}`;
          try {
            if (move === 'done' || move === 'fail') story.end(subtask_id, move === 'done' ? DONE : FATAL);
            else story.when({ command: { type: move, subtask_id, priority: number % 3 } });
          } catch (error) {
            expect(error).toMatchObject({ code: 'wrong_state' });
          }
          if (story.task.status === 'paused') story.when({ command: { type: 'resume' } });
          const { graph, status } = story.task;
          expect(graph).toEqual(buildGraph(graph.subtasks));
          expect(graph.activeCount === 2 || graph.ready.length === 0).toBe(true);
          expect(status === 'running').toBe(graph.subtasks.some(isActive));
          if (status !== 'running')
            expect(graph.subtasks.map((subtask) => subtask.status)).not.toContain('pending');
        }
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe('a failed attempt', () => {
  it('is retried in a new execution after a backoff that doubles, and told the last error', () => {
    const story = new Story([node('a')]);
    const first = story.dispatch('a');

    story.end('a', FAILED);
    story.nowMs = 249;
    expect(story.tell({ type: 'woken' })).toEqual([]);
    story.nowMs = 250;
    story.tell({ type: 'woken' });

    expect(story.dispatch('a')).toMatchObject({
      attempt: 2,
      manual: false,
      last_error: 'Broke',
      generation: 2,
    });
    expect(story.dispatch('a').execution_id).not.toBe(first.execution_id);
    story.end('a', FAILED);
    expect(Date.parse(story.subtask('a').not_before!)).toBe(750);
  });

  it('leaves a join skipped until every failed parent has been retried', () => {
    const story = new Story([node('a'), node('b'), node('join', ['a', 'b'])]);
    story.tell(story.ending('a', FATAL), story.ending('b', FATAL));

    story.when({ command: { type: 'retry_subtask', subtask_id: 'a' } });
    expect(story.subtask('join').status).toBe('skipped');
    story.when({ command: { type: 'retry_subtask', subtask_id: 'b' } });

    expect(story.subtask('join').status).toBe('pending');
    expect(story.dispatch('b')).toMatchObject({ attempt: 2, manual: true });
  });
});

describe('a lost worker', () => {
  it('is replaced in the same execution, and its late report is only charged', () => {
    const story = new Story([node('a')]);
    const before = story.address('a');
    const late = story.ending('a', DONE, 40);

    story.tell({ type: 'lost', ...before, crashed: true });

    expect(story.address('a')).toEqual({ ...before, generation: 2 });
    expect(story.tell(late)).toEqual(['execution.charged']);
    expect(story.subtask('a')).toMatchObject({ status: 'queued', retry_count: 0 });
  });

  it('uses up an attempt if it dies every time, but not if the whole deployment restarts', () => {
    const lose = (crashed: boolean) => {
      const story = new Story([node('a', [], { max_attempts: 1 })]);
      for (let count = 0; count < 20; count++) story.tell({ type: 'lost', ...story.address('a'), crashed });
      return story.task.status;
    };

    expect([lose(true), lose(false)]).toEqual(['failed', 'running']);
  });
});

describe('a call that does not fit the budget', () => {
  it('waits while others hold reservations', () => {
    const story = new Story([node('a'), node('b')]);

    story.end('a', starved(5_000));

    expect([story.queued, story.task.escalations]).toEqual([['b'], []]);
    story.end('b');
    expect(story.queued).toEqual(['a']);
  });

  it("starts a fresh counter when the ledger's exact total has room", () => {
    const story = new Story([node('a')]);

    story.end('a', starved(500), 300);

    expect(story.dispatch('a').budget).toMatchObject({
      epoch: 1,
      baseline: { task: { tokens: 300 } },
      alone: { task: true },
    });
  });

  it('blocks the task when that total has none', () => {
    const story = new Story([node('a')]);

    story.end('a', starved(500), 501);

    expect(story.task).toMatchObject({ status: 'blocked', escalations: [{ kind: 'budget' }] });
  });
});
