import { Rule } from 'aws-cdk-lib/aws-events';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { PROJECT_NAME } from '../shared/access/projects.js';
import { EVENT_SOURCE } from '../shared/aws/event-bus.js';
import { MusterError } from '../shared/errors.js';
import type { Messaging } from './messaging.js';

export interface OutsideEventsProps {
  /** The `Source` that the sender gives, such as `acme.tickets`. */
  readonly source: string;
  /** The projects whose schedules its events may fire. One for any other goes nowhere. */
  readonly projects: readonly string[];
}

const SOURCE = /^(?!aws\.)[\w.-]{1,100}$/;

function problemWith({ source, projects }: OutsideEventsProps): string | undefined {
  if (!SOURCE.test(source) || source === EVENT_SOURCE)
    return `Got the source ${JSON.stringify(source)}. Give a name of your own, such as acme.tickets.`;
  if (projects.length === 0 || !projects.every((project) => PROJECT_NAME.test(project)))
    return `Got the projects ${JSON.stringify(projects)} for ${source}. Name one or more, such as default.`;
  return undefined;
}

/** Lets another system's events fire schedules, as events of the type `outside.` and their detail type. */
export class OutsideEvents extends Construct {
  readonly #source: string;
  readonly #busArn: string;

  constructor(scope: Construct, id: string, messaging: Messaging, props: OutsideEventsProps) {
    super(scope, id);
    const problem = problemWith(props);
    if (problem) throw new MusterError('bad_settings', problem);
    this.#source = props.source;
    this.#busArn = messaging.bus.eventBusArn;
    new Rule(this, 'Rule', {
      eventBus: messaging.bus,
      eventPattern: { source: [props.source], detail: { project: [...props.projects] } },
      targets: [messaging.targetOf('scheduler')],
    });
  }

  /** Allows putting events from this source alone. Whoever may put any can pass for Muster itself. */
  grantPut(grantee: IGrantable): Grant {
    return Grant.addToPrincipal({
      grantee,
      actions: ['events:PutEvents'],
      resourceArns: [this.#busArn],
      conditions: { StringEquals: { 'events:source': this.#source } },
    });
  }
}
