import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { DynamoDBStreamEvent } from 'aws-lambda';
import { entryOf } from '../../shared/aws/dynamo-ledger.js';
import { createAwsPorts } from '../../shared/aws/ports.js';
import { createRelay } from '../../shared/core/relay.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { createHandler, type Handler } from '../support/handler.js';
import { logger } from '../support/telemetry.js';
import { metered } from './metered-bus.js';

const ports = createAwsPorts(logger);
const relay = createRelay(new TaskStore(ports), { ...ports, bus: metered(ports.bus) });

/** A failure throws, and the stream's mapping halves the batch until it has found the entry at fault. */
export const handler: Handler<DynamoDBStreamEvent, void> = createHandler(({ Records }) =>
  relay(
    Records.filter(({ eventName }) => eventName === 'INSERT').map(({ dynamodb }) =>
      entryOf(unmarshall(dynamodb?.NewImage as Record<string, AttributeValue>)),
    ),
  ),
);
