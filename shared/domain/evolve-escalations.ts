import type { Escalation } from './escalation.js';
import { verbOf, type EscalationEvent } from './events.js';

export function evolveEscalations(
  escalations: readonly Escalation[],
  event: EscalationEvent,
  at: string,
): Escalation[] {
  if (event.type === 'escalation.opened') {
    const { type, escalation_id: id, ...question } = event;
    const history = [{ at, action: 'opened', by: 'muster', note: null } as const];
    return [
      ...escalations,
      { id, ...question, status: 'open', answer: null, history, created_at: at, finished_at: null },
    ];
  }
  return escalations.map((escalation) => {
    if (escalation.id !== event.escalation_id) return escalation;
    const { by, note } = event;
    const action = verbOf(event.type);
    const noted = { ...escalation, history: [...escalation.history, { at, action, by, note }] };
    if (action === 'acknowledged') return noted;
    if (action === 'passed_on') return { ...noted, assignee: 'person' };
    return { ...noted, status: action, answer: action === 'resolved' ? note : null, finished_at: at };
  });
}
