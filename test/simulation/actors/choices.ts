/** Which command a person sends: on a whim, or to help a task that waits for them. */
import type { Escalation } from '../../../shared/domain/escalation.js';
import { isDeadEnd, isOpen, isPlanned, type Subtask } from '../../../shared/domain/subtask.js';
import { openEscalations, type Task } from '../../../shared/domain/task.js';
import type { Random } from '../world/random.js';
import * as send from './commands.js';
import type { Command } from './commands.js';
import { tightBudget } from './plans.js';

const hasCompleted = ({ status }: Subtask): boolean => status === 'completed';

function preferring(random: Random, { graph: { subtasks } }: Task, test: (one: Subtask) => boolean): Subtask {
  return random.pick(subtasks.some(test) ? subtasks.filter(test) : subtasks);
}

/** Any command, whether or not it makes sense now. Cancelling the task is rare, since that ends the fun. */
export function whim(random: Random, task: Task): Command {
  const priority = random.between(-5, 5);
  const escalation = task.escalations.at(-1);
  if (random.chance(0.04)) return send.steer(task, 'cancel');
  if (task.status === 'paused' && random.chance(0.6))
    return send.steer(task, random.pick(['resume', 'step']));
  if (escalation?.status === 'open' && random.chance(0.5)) return answer(random, task, escalation);
  return random.pick([
    () => send.steer(task, random.pick(['pause', 'pause', 'resume', 'step', 'redrive'])),
    () => send.changeBudget(task, tightBudget(random)),
    () => retry(random, task, preferring(random, task, isDeadEnd)),
    () => send.cancelSubtask(task, preferring(random, task, isOpen)),
    () => send.stopBefore(task, preferring(random, task, isOpen)),
    () => edit(random, task),
    () => send.write(task, preferring(random, task, isOpen), random.between(1e6, 1e9)),
    () => chat(random, task),
    () => rewind(random, task),
    () =>
      random.chance(0.5)
        ? send.prioritize(task, priority)
        : send.prioritizeSubtask(task, preferring(random, task, isOpen), priority),
  ])();
}

function chat(random: Random, task: Task): Command {
  const { id } = preferring(random, task, isDeadEnd);
  return send.chat(
    task,
    `${random.pick(['retry', 'cancel', 'pause', 'resume', 'what'])} ${id} ${random.between(1, 1e9)}`,
  );
}

export function rewind(random: Random, task: Task): Command {
  if (random.chance(0.3)) return chat(random, task);
  const point = preferring(random, task, hasCompleted);
  if (random.chance(0.6)) return send.rollBack(task, point);
  const body = { paused: random.chance(0.2), ...(random.chance(0.3) && { budget: tightBudget(random) }) };
  return send.fork(task, point, `fork-${random.between(1, 1e9)}`, body);
}

function retry(random: Random, task: Task, subtask: Subtask): Command {
  return send.retry(task, subtask, random.chance(0.3) ? { model: 'chosen' } : {});
}

function edit(random: Random, task: Task): Command {
  const target = preferring(random, task, (subtask) => isPlanned(subtask) && !hasCompleted(subtask));
  if (random.chance(0.3)) return send.editPlan(task, { subtasks: [], remove: [target.id] });
  const id = random.chance(0.5) ? target.id : `e${random.between(1, 3)}`;
  const others = task.graph.subtasks.filter((subtask) => isPlanned(subtask) && subtask.id !== id);
  const subtask = {
    id,
    agent: random.pick(['code', 'analysis']),
    instructions: `Do it in way ${random.between(1, 1e6)}.`,
    depends_on: others.filter(() => random.chance(1 / (others.length + 1))).map((other) => other.id),
  };
  return send.editPlan(task, { subtasks: [subtask], remove: [] });
}

function answer(random: Random, task: Task, escalation: Escalation): Command {
  const { kind, scope } = escalation;
  if (random.chance(0.08)) return send.acknowledge(task, escalation);
  if (random.chance(0.08)) return send.dismiss(task, escalation);
  if (random.chance(kind === 'gate' ? 0.5 : 0.03)) return send.override(task, escalation);
  if (kind.endsWith('approval') && random.chance(0.8))
    return send.resolve(task, escalation, random.chance(0.92) ? 'approve' : 'reject');
  if ((scope === 'task' || scope === 'agent') && random.chance(0.85)) return raiseBudget(random, task);
  return send.resolve(task, escalation, random.pick(['Go on.', 'Go on.', 'Think again.']));
}

function raiseBudget(random: Random, task: Task): Command {
  const { max_tokens, max_usd, agents } = task.budget.cap;
  const factor = random.between(2, 4);
  const raise = (most: number | null): number | null => most && most * factor;
  const shares = Object.entries(agents).map(([name, share]) => [
    name,
    { max_tokens: raise(share.max_tokens), max_usd: raise(share.max_usd) },
  ]);
  return send.changeBudget(task, {
    max_tokens: Math.min(max_tokens * factor, 1e9),
    max_usd: raise(max_usd),
    agents: Object.fromEntries(shares),
  });
}

export function help(random: Random, task: Task): Command[] {
  if (task.status === 'paused') return [send.steer(task, random.chance(0.3) ? 'step' : 'resume')];
  if (task.status !== 'failed') {
    return openEscalations(task).flatMap((escalation) =>
      Array.from({ length: random.chance(0.2) ? 2 : 1 }, () => answer(random, task, escalation)),
    );
  }
  const broken = task.graph.subtasks.filter(({ status }) => status === 'failed' || status === 'cancelled');
  if (broken.some(({ dead_lettered }) => dead_lettered) && random.chance(0.7))
    return [send.steer(task, 'redrive')];
  if (random.chance(0.2)) return [random.pick([edit, raiseBudget])(random, task)];
  return random.chance(0.7) ? broken.slice(0, 6).map((subtask) => retry(random, task, subtask)) : [];
}
