import type { Reporter, TestModule } from 'vitest/node';

/** Ends a run with why tests were skipped, and with its counts on one plain line, which any CI can read. */
export default class Summary implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[]) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const inState = (state: string) => tests.filter((test) => test.result().state === state);
    const reasons = new Map<string, number>();
    for (const test of inState('skipped')) {
      const { note } = test.result() as { note?: string };
      const reason = test.module.relativeModuleId + (note ? `: ${note}` : '');
      reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
    }
    const broken = errors.length + modules.filter((module) => module.errors().length > 0).length;

    for (const [reason, count] of reasons) console.log(`Skipped ${count} in ${reason}`);
    console.log(
      `${inState('passed').length} passed, ${inState('failed').length + broken} failed, ${inState('skipped').length} skipped`,
    );
  }
}
