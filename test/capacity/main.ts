/** `npx tsx test/capacity/main.ts` prints the load on the keys that tasks share. See docs/capacity.md. */
import { ceilingOf, countKeys, SCENARIOS } from './count-keys.js';

const TASKS = 100;
const BUSIEST = 16;
const shown = (number: number) => number.toLocaleString('en-US', { maximumSignificantDigits: 2 });

for (const scenario of SCENARIOS) {
  console.log(`\n| ${scenario.name} | Keys seen | Read units a subtask | Write units | Subtasks a second |`);
  console.log('| --- | --: | --: | --: | --: |');
  for (const family of (await countKeys(scenario, TASKS)).slice(0, BUSIEST)) {
    const { name, keys, reads, writes } = family;
    console.log(`| \`${name}\` | ${keys} | ${[reads, writes, ceilingOf(family)].map(shown).join(' | ')} |`);
  }
}
