import { text } from '../input/flags.js';
import { withExamples, type Definer } from './define.js';

type Name = 'put' | 'list' | 'show' | 'fire' | 'pause' | 'resume' | 'remove';

export function defineSchedules({ group }: Definer): void {
  const { defineClient } = group('schedules', 'start tasks by cron, or on events');
  const handler = (name: Name) => async () => (await import('../commands/schedules.js'))[name];

  withExamples(
    defineClient('put <name> [file]', 'add or replace a schedule, from YAML, JSON or flags', handler('put'))
      .option('--cron <pattern>', 'minute, hour, day, month and weekday', text)
      .option('--time-zone <name>', 'such as Europe/Paris (default: UTC)', text)
      .option('--on <types>', 'the events to fire on, between commas', text)
      .option('--goal <text>', 'what each task is to do', text),
    'muster schedules put weekly weekly-report.yaml',
    'muster schedules put tip --cron "0 9 * * MON" --time-zone Europe/Paris --goal "Give a tip on testing"',
    'muster schedules put explain --on task.failed --goal "Explain this error: {{ event.data.error }}"',
  );
  withExamples(defineClient('list', 'list the schedules', handler('list')), 'muster schedules list');
  withExamples(
    defineClient('show <name>', "show a schedule's text, and its next and last firings", handler('show')),
    'muster schedules show weekly',
  );
  withExamples(
    defineClient('fire <name>', "start a schedule's task now", handler('fire')).option(
      '--event-data <json>',
      'for a schedule that fires on events: the data of one to stand in',
      text,
    ),
    'muster schedules fire weekly',
    `muster schedules fire explain --event-data '{"error": "The disk is full."}'`,
  );
  withExamples(
    defineClient('pause <name>', 'stop it from firing', handler('pause')),
    'muster schedules pause weekly',
  );
  withExamples(
    defineClient('resume <name>', 'let it fire again', handler('resume')),
    'muster schedules resume weekly',
  );
  withExamples(
    defineClient('delete <name>', 'delete it, and leave its tasks', handler('remove')),
    'muster schedules delete weekly',
  );
}
