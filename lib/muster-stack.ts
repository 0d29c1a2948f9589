import { CfnOutput, Stack, type StackProps } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { Muster, type MusterProps } from './muster.js';

export interface MusterStackProps extends StackProps, MusterProps {}

/** One deployment, with the outputs that its owner needs to use it. */
export class MusterStack extends Stack {
  constructor(scope: Construct, id: string, props: MusterStackProps = {}) {
    super(scope, id, { description: 'Muster: turns a goal into checked, reviewed work', ...props });
    const { url, adminKey, modelKeys, bus } = new Muster(this, 'Muster', props);

    new CfnOutput(this, 'Url', { value: url, description: 'The value for MUSTER_URL' });
    new CfnOutput(this, 'AdminKeySecret', {
      value: adminKey.secretArn,
      description: 'Holds the value for MUSTER_API_KEY',
    });
    new CfnOutput(this, 'ModelKeysSecret', {
      value: modelKeys.secretArn,
      description: "Takes the model providers' keys",
    });
    new CfnOutput(this, 'BusName', {
      value: bus.eventBusName,
      description: 'Carries the events of every task',
    });
  }
}
