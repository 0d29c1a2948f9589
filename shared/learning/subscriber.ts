/** All that a project learns from its events, off the busy path. */
import { subscriberOf, type Reaction, type Subscriber } from '../bus/subscriber.js';
import type { TaskStore } from '../core/task-store.js';
import type { Ports } from '../ports/index.js';
import { historyReaction } from './history/reaction.js';
import { lessonsReaction } from './teaching/reaction.js';

export interface LearnerDependencies {
  readonly ports: Ports;
  readonly tasks: TaskStore;
}

const REACTIONS: readonly ((dependencies: LearnerDependencies) => Reaction)[] = [
  historyReaction,
  lessonsReaction,
];

export function createLearner(dependencies: LearnerDependencies): Subscriber {
  return subscriberOf(
    'learner',
    REACTIONS.map((create) => create(dependencies)),
  );
}
