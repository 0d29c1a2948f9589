import type { CheckRunner } from '../../../shared/ports/checks.js';
import type { Witness } from '../audit/witness.js';
import type { Process } from '../world/process.js';
import type { World } from '../world/world.js';
import { FLAWS, textOf } from './drafts.js';

/** Runs no code: a check takes a while, and passes unless the files hold its flaw. */
export function sandboxFor(process: Process, { random }: World, witness: Witness): CheckRunner {
  return {
    lock: async () => [],
    lookUp: async () => [],
    async run({ task, check: { name, command }, files }, signal) {
      const text = textOf(files);
      const passed = !text.includes(FLAWS[name]!);
      const run = await process.perform('call', `runs the check ${name}`, () =>
        witness.sawCheck(process, { task_id: task.task_id, name, files: text }),
      );
      const duration_ms = random.spread(100, 30_000);
      await process.clock.sleep(duration_ms, signal);
      run.passed = passed;
      const result = {
        name,
        command,
        passed,
        reason: passed ? null : 'A test failed.',
        exit_code: passed ? 0 : 1,
        output: '',
        runner: null,
        tests: null,
        isolation: 'simulated',
        duration_ms,
      };
      return { result, outcomes: {}, isBroken: false, produced: [] };
    },
  };
}
