import { withDeployment, type Venue } from '../deployment.js';
import { printCapacity } from './capacity.js';
import { measureIdleMonth } from './idle.js';
import { PRICES, type Usage } from './prices.js';
import { measureMillion, WORKLOAD } from './workload.js';

const TARGET_DOLLARS = { millionSubtasks: 50, idleMonth: 15 };

const dollars = (amount: number) => `$${amount.toFixed(2)}`;

/** Prints a bill, and gives a problem if it is not under its target. */
function judge(title: string, usage: Usage, target: number): string[] {
  console.log(`${title}: ${dollars(usage.dollars)} (target: under $${target})`);
  const rows = [...usage.quantities].map(([item, quantity]) => ({
    item,
    quantity,
    cost: quantity * PRICES[item],
  }));
  for (const { item, quantity, cost } of rows.sort((a, b) => b.cost - a.cost)) {
    const count = Math.round(quantity).toLocaleString('en-US');
    console.log(`  ${item.padEnd(28)}${count.padStart(12)}${dollars(cost).padStart(9)}`);
  }
  return usage.dollars < target
    ? []
    : [`${title} costs ${dollars(usage.dollars)}. The target is under $${target}.`];
}

/** Gives the problems found: targets missed, and any fault while measuring. */
export function rehearseCost(venue: Venue): Promise<string[]> {
  return withDeployment(venue, async (deployment) => {
    const idle = await measureIdleMonth(deployment);
    const { sample, usage, waiting, metricCount } = await measureMillion(deployment, venue);

    const misses = [
      ...judge('An idle month', idle, TARGET_DOLLARS.idleMonth),
      ...judge('A million subtasks', usage, TARGET_DOLLARS.millionSubtasks),
    ];
    console.log(
      `Lambda's time if each waits ${WORKLOAD.modelSeconds} s on the model: ${dollars(waiting.dollars)} more`,
    );
    const metrics = dollars(metricCount * PRICES['CloudWatch custom metrics']);
    console.log(`The workload's ${metricCount} custom metrics, if it never rests: ${metrics} a month`);
    printCapacity(sample);
    return [...deployment.observer.takeFaults(), ...misses];
  });
}
