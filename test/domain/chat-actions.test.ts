import { describe, expect, it } from 'vitest';
import { classify } from '../../shared/domain/chat-actions.js';
import { ESCALATION_KINDS } from '../../shared/domain/escalation.js';
import type { Task } from '../../shared/domain/task.js';

describe("the coordinator's answer to an escalation", () => {
  const kindsThatAre = (status: string, message: string) =>
    ESCALATION_KINDS.filter((kind) => {
      const task = { escalations: [{ id: 'e', kind }] } as unknown as Task;
      return (
        classify({ type: 'resolve', escalation_id: 'e', answer: 'approve' }, message, task).status === status
      );
    });

  it("is given at once only to an agent's own question, and only if the person asks", () => {
    expect(kindsThatAre('pending', 'Answer yes.')).toEqual(['question', 'stalled']);
    expect(kindsThatAre('pending', 'What is going on?')).toEqual([]);
  });

  it("cannot even be proposed where only a person's own word will do", () => {
    expect(kindsThatAre('refused', 'Answer yes.')).toEqual(['approval', 'permission', 'unknown_outcome']);
  });
});
