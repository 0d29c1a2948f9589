/** The commands that change the course of a task. */
import type { Command } from 'commander';
import { repeated, text } from '../input/flags.js';
import { withExamples, type Define } from './define.js';
import { MAX_TOKENS, MAX_USD, OUT } from './tasks.js';

const load = () => import('../commands/steer.js');
const handler = (name: keyof Awaited<ReturnType<typeof load>>) => async () => (await load())[name];

/** For a command that sets work moving. */
export function withFollowFlags(command: Command): Command {
  return command.option('--follow', 'follow the task to its end (always so with no server)').option(...OUT);
}

export function defineSteering(define: Define): void {
  const mover: Define = (...definition) => withFollowFlags(define(...definition));

  withExamples(
    mover('answer <task|escalation> <text>', 'answer an open question', handler('answer')).option(
      '--override',
      'release the files although the gate is shut; the text is the reason',
    ),
    'muster answer TASK "Use Postgres."',
    'muster answer ESCALATION "That test is known to be flaky." --override',
  );
  withExamples(
    mover('budget <task>', "change a task's budget", handler('budget'))
      .option(...MAX_TOKENS)
      .option(...MAX_USD)
      .option('--agent <name>', "change this agent's share of it", text),
    'muster budget TASK --max-usd 5 --follow',
    'muster budget TASK --agent research --max-tokens 200000',
  );
  withExamples(
    mover('retry <task> [subtask]', 'retry a subtask, or all that failed', handler('retry'))
      .option('--hint <text>', 'advice for the agent')
      .option('--model <name>', 'run it on this model', text),
    'muster retry TASK',
    'muster retry TASK write --hint "The dates are in UTC."',
  );
  withExamples(
    mover('redrive <task>', 'retry what could not be delivered', handler('redrive')),
    'muster redrive TASK',
  );
  withExamples(define('pause <task>', 'start no more subtasks', handler('pause')), 'muster pause TASK');
  withExamples(mover('step <task>', 'run one subtask of a paused task', handler('step')), 'muster step TASK');
  withExamples(
    mover('resume <task>', 'continue a paused or interrupted task', handler('resume')),
    'muster resume TASK --out result.zip',
  );
  withExamples(
    define('cancel <task> [subtask]', 'cancel a task, or one subtask', handler('cancel')),
    'muster cancel TASK',
    'muster cancel TASK research',
  );
  withExamples(
    define(
      'prioritize <task> <subtask|priority> [priority]',
      'move a task or a subtask up or down',
      handler('prioritize'),
    ).usage('[options] <task> [subtask] <priority>'),
    'muster prioritize TASK 10',
    'muster prioritize TASK docs -5',
  );
  withExamples(
    define(
      'stop-before <task> [subtask...]',
      'pause before these subtasks, and no others',
      handler('stopBefore'),
    ),
    'muster stop-before TASK migrate deploy',
    'muster stop-before TASK',
  );
  withExamples(
    define('edit <task>', "change a task's plan", handler('edit'))
      .option('--plan <file>', 'add these subtasks, or replace those with their ids', text)
      .option('--remove <subtask>', 'remove this one (repeatable)', repeated),
    'muster edit TASK --plan more.yaml',
    'muster edit TASK --remove docs',
  );
  withExamples(
    define('rollback <task> <subtask>', 'undo all that came after a subtask, and pause', handler('rollBack')),
    'muster rollback TASK design',
  );
  withExamples(
    mover('fork <task> <subtask>', 'start a new task from after a subtask', handler('fork'))
      .option('--paused', 'start it paused, so that its plan can be edited')
      .option(...MAX_TOKENS)
      .option(...MAX_USD),
    'muster fork TASK design --follow',
    'muster fork TASK design --paused',
  );
}
