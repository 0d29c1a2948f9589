import { randomUUID } from 'node:crypto';
import { DeleteCommand, GetCommand, PutCommand, UpdateCommand } from '@aws-sdk/lib-dynamodb';
import { z } from 'zod';
import type { Clock } from '../ports/clock.js';
import { assertBodyFits, assertKeysFit } from '../ports/limits.js';
import type { RecordKey, Records, StoredRecord } from '../ports/storage.js';
import { additionOf, countersOf } from './dynamo-counters.js';
import { conditionHeld, queryItems, type DynamoClients } from './dynamo.js';
import { withKeyLayout } from './key-layout.js';
import { MAX_ATTEMPTS, pauseAfter } from './retry.js';

/** DynamoDB refuses an empty key, so every sort key starts with this. */
const SORT_PREFIX = '#';

/** DynamoDB gives these only for a request that it did not apply. */
const THROTTLES = new Set([
  'ProvisionedThroughputExceededException',
  'RequestLimitExceeded',
  'ThrottlingException',
]);

const itemSchema = z.object({ pk: z.string(), sk: z.string(), version: z.number(), body: z.string() });

function recordOf(item: unknown): StoredRecord {
  const { pk, sk, version, body } = itemSchema.parse(item);
  return { partition: pk, sort: sk.slice(SORT_PREFIX.length), version, body };
}

function keyOf({ partition, sort }: RecordKey): { pk: string; sk: string } {
  assertKeysFit(partition, sort);
  return { pk: partition, sk: SORT_PREFIX + sort };
}

export function createDynamoRecords(clients: DynamoClients, table: string, clock: Clock): Records {
  return withKeyLayout(itemsOf(clients, table, clock));
}

/** One item for each key. */
function itemsOf({ retrying, singleAttempt }: DynamoClients, table: string, clock: Clock): Records {
  async function getItem(key: RecordKey): Promise<Record<string, unknown>> {
    const { Item } = await retrying.send(
      new GetCommand({ TableName: table, Key: keyOf(key), ConsistentRead: true }),
    );
    return Item ?? {};
  }

  return {
    async get(key) {
      const item = await getItem(key);
      return 'body' in item ? recordOf(item) : undefined;
    },

    async put({ version, body, ...key }) {
      assertBodyFits(body);
      // As in the ledger, the token lets a put that the SDK repeats recognise its own item.
      const writer = randomUUID();
      const put = new PutCommand({
        TableName: table,
        Item: { ...keyOf(key), version, body, writer },
        ConditionExpression: 'attribute_not_exists(pk) OR version < :version OR writer = :writer',
        ExpressionAttributeValues: { ':version': version, ':writer': writer },
      });
      return conditionHeld(retrying.send(put));
    },

    async delete(key) {
      await retrying.send(new DeleteCommand({ TableName: table, Key: keyOf(key) }));
    },

    async query(partition, { after, descending = false, limit } = {}) {
      const { pk, sk } = keyOf({ partition, sort: after ?? '' });
      const range =
        after === undefined
          ? { KeyConditionExpression: 'pk = :pk', ExpressionAttributeValues: { ':pk': pk } }
          : {
              KeyConditionExpression: `pk = :pk AND sk ${descending ? '<' : '>'} :after`,
              ExpressionAttributeValues: { ':pk': pk, ':after': sk },
            };
      const query = {
        ...range,
        TableName: table,
        ScanIndexForward: !descending,
        // Counters may share the partition.
        FilterExpression: 'attribute_exists(body)',
      };
      return (await queryItems(retrying, query, limit)).map(recordOf);
    },

    async add(key, amounts, ceilings = {}) {
      const update = { TableName: table, Key: keyOf(key), ...additionOf(amounts, ceilings) };
      for (let attempt = 1; ; attempt++) {
        try {
          return await conditionHeld(singleAttempt.send(new UpdateCommand(update)));
        } catch (error) {
          const throttled = error instanceof Error && THROTTLES.has(error.name);
          if (!throttled || attempt === MAX_ATTEMPTS) throw error;
          await pauseAfter(attempt, clock);
        }
      }
    },

    counters: async (key) => countersOf(await getItem(key)),
  };
}
