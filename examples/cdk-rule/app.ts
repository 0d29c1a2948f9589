/** A rule of your own: one project's urgent questions, and its failed firings, go to an SNS topic. */
import { App, Stack } from 'aws-cdk-lib';
import { Rule } from 'aws-cdk-lib/aws-events';
import { SnsTopic } from 'aws-cdk-lib/aws-events-targets';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Muster } from 'muster-agents/cdk';

const stack = new Stack(new App(), 'Agents');
const muster = new Muster(stack, 'Muster');

new Rule(stack, 'NeedsAPerson', {
  eventBus: muster.bus,
  eventPattern: {
    source: ['muster'],
    detail: {
      v: [1],
      project: ['default'],
      $or: [{ type: ['escalation.opened'], data: { priority: ['high'] } }, { type: ['schedule.failed'] }],
    },
  },
  targets: [new SnsTopic(new Topic(stack, 'OnCall'))],
});
