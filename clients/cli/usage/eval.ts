import { Option } from 'commander';
import { integer, text } from '../input/flags.js';
import { JSON_FLAG, withExamples, type Define } from './define.js';

export function defineEval(define: Define): void {
  withExamples(
    define(
      'eval <file.jsonl>',
      'compare one plain call with the team',
      async () => (await import('../commands/eval.js')).evaluate,
    )
      .option('-o, --out <dir>', 'keep the results here, and resume from them (default: NAME-eval)', text)
      .addOption(
        new Option('--half <half>', 'take only this half of the problems').choices(['tune', 'report']),
      )
      .option('--count <n>', 'take at most this many problems', integer(1))
      .option('--minutes <n>', 'begin no problem after this long', integer(1))
      .option('--give-tests', 'show the hidden tests, and give them to the team as checks')
      .addOption(new Option('--only <who>', 'run only one of the two').choices(['plain', 'team']))
      .option('--parallel <n>', 'work on this many problems at once', integer(1, 64), 1)
      .option('--max-tokens <n>', "the team's budget for each problem", integer(1, 1e12), 200_000)
      .option('--timeout <seconds>', 'give up an attempt after this long', integer(1, 86_400), 900)
      .option(...JSON_FLAG),
    'muster eval problems.jsonl --count 20 --half tune',
  );
}
