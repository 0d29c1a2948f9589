import { Topic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { VARIABLES } from '../shared/aws/environment.js';
import type { MusterFunction } from './muster-function.js';

/** The topic that carries notifications by email. Each subscription's filter keeps the projects apart. */
export class Mail extends Construct {
  readonly #topic = new Topic(this, 'Topic', { enforceSSL: true });

  /** Allows subscribing email addresses, and no other kind of endpoint, and sending to them. */
  grantSend(grantee: MusterFunction): void {
    const { topicArn } = this.#topic;
    grantee.addEnvironment(VARIABLES.mailTopicArn, topicArn);
    grantee.allow(['sns:Publish', 'sns:ListSubscriptionsByTopic'], topicArn);
    grantee.allow(['sns:Subscribe'], topicArn, { StringEquals: { 'sns:Protocol': 'email' } });
  }
}
