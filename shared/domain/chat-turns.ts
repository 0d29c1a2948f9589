/** How a turn of the chat gets its reply. It always gets one: Muster's own, if the coordinator can give none. */
import { accountOf, describeShortfall, hasOpenReservations } from './budget.js';
import { classify } from './chat-actions.js';
import { asSubtask, CHAT_LIMITS, COORDINATOR, openTurn, type ChatError, type Turn } from './chat.js';
import type { Decision } from './decision.js';
import { revoke } from './endings.js';
import type { Outcome, Report } from './report.js';
import { excerpt } from './stored-text.js';
import { fitsWithin, remainder } from './usage.js';

const MAX_CRASHES = 3;
/** A person is waiting, so a turn is not put off for longer, as other work is during an outage. */
const PATIENCE_MS = 120_000;

const about = ({ number }: Turn) => ({ turn: number, agent: COORDINATOR }) as const;

export function queueTurn(decision: Decision, turn: Turn, crashed = false): void {
  decision.record({ type: 'chat.queued', ...about(turn), generation: turn.generation + 1, crashed });
}

/** Runs after every input. */
export function releaseTurn(decision: Decision): void {
  const turn = openTurn(decision.task);
  if (turn?.not_before && turn.not_before <= decision.at) queueTurn(decision, turn);
}

function apologise(decision: Decision, turn: Turn, error: ChatError, cause: string): void {
  const text = `The coordinator cannot answer, and has done nothing. ${excerpt(cause, 1_000)}`;
  decision.record({ type: 'chat.answered', ...about(turn), text, error, actions: [] });
}

/** For a report from the turn's current dispatch, once that has been charged. */
export function decideTurnReport(decision: Decision, turn: Turn, report: Report): void {
  if (report.type === 'ended') return decideOutcome(decision, turn, report.outcome);
  if (report.type !== 'lost' && report.type !== 'undeliverable') return;
  if (report.type === 'lost' && turn.crashes < MAX_CRASHES) return queueTurn(decision, turn, report.crashed);
  revoke(decision, asSubtask(turn));
  apologise(
    decision,
    turn,
    'unavailable',
    report.type === 'lost' ? 'Its worker kept dying. See the logs.' : report.error,
  );
}

function decideOutcome(decision: Decision, turn: Turn, outcome: Outcome): void {
  switch (outcome.kind) {
    case 'completed': {
      const actions = (outcome.commands ?? []).map((command) => classify(command, turn.text, decision.task));
      const text = excerpt(outcome.answer ?? '', CHAT_LIMITS.replyCharacters);
      return decision.record({ type: 'chat.answered', ...about(turn), text, error: null, actions });
    }
    case 'deferred': {
      const { reason } = outcome;
      const untilMs = Math.max(outcome.until_ms, decision.nowMs);
      if (untilMs > Date.parse(turn.execution.queued_at) + PATIENCE_MS)
        return apologise(decision, turn, 'unavailable', reason);
      return decision.record({
        type: 'chat.deferred',
        ...about(turn),
        reason,
        not_before: new Date(untilMs).toISOString(),
      });
    }
    case 'starved':
      return decideStarved(decision, turn, outcome);
    case 'failed':
      return apologise(decision, turn, 'unavailable', outcome.error);
    default:
      return apologise(decision, turn, 'unavailable', 'Its model refused, or gave no usable reply.');
  }
}

/** Unlike other work, a turn opens no escalation, and never aborts the task: the person is there to be told. */
function decideStarved(decision: Decision, turn: Turn, starved: Extract<Outcome, { kind: 'starved' }>): void {
  const { task } = decision;
  const { needed, project } = starved;
  const spentOut = (shortfall: string): void => apologise(decision, turn, 'budget_spent', shortfall);
  if (starved.budget_revision < task.budget.revision) return queueTurn(decision, turn);
  if (project) return spentOut(describeShortfall("The project's budget", project.cap, project.spent, needed));

  const agent = starved.scope === 'agent' ? COORDINATOR : null;
  const { cap, spent } = accountOf(task, agent);
  if (!fitsWithin(needed, remainder(cap, spent)))
    return spentOut(
      describeShortfall(agent ? 'Its share of the budget' : "The task's budget", cap, spent, needed),
    );
  if (hasOpenReservations(task, 1))
    return apologise(
      decision,
      turn,
      'budget_reserved',
      'What is left of the budget is reserved for calls in flight. Ask again shortly, or raise it.',
    );
  // With no call open the ledger's total is exact, so it is a crash that left the counter too high.
  decision.record({ type: 'budget.recounted' });
  queueTurn(decision, turn);
}
