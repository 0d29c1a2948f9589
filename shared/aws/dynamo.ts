/** What the ledger and the records share of DynamoDB. */
import { DynamoDBClient, type DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocumentClient, QueryCommand, type QueryCommandInput } from '@aws-sdk/lib-dynamodb';
import { clientConfig } from './clients.js';

export interface DynamoClients {
  /** For reads, and for writes that are safe to repeat. */
  readonly retrying: DynamoDBDocumentClient;
  /** Never repeats a request, since one that got no answer may still have been applied. */
  readonly singleAttempt: DynamoDBDocumentClient;
}

export function createDynamoClients(overrides: DynamoDBClientConfig = {}): DynamoClients {
  const connect = (config: DynamoDBClientConfig): DynamoDBDocumentClient =>
    DynamoDBDocumentClient.from(new DynamoDBClient(config));
  return {
    retrying: connect({ ...clientConfig(), ...overrides }),
    singleAttempt: connect({ ...clientConfig(), ...overrides, maxAttempts: 1 }),
  };
}

/** Says whether a conditional write was applied. */
export async function conditionHeld(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (error instanceof Error && error.name === 'ConditionalCheckFailedException') return false;
    throw error;
  }
}

/** A consistent query that follows pages, which stop at 1 MB or at `Limit` items looked at. */
export async function queryItems(
  client: DynamoDBDocumentClient,
  query: QueryCommandInput,
  limit = Infinity,
): Promise<unknown[]> {
  const items: unknown[] = [];
  let start: QueryCommandInput['ExclusiveStartKey'];
  while (items.length < limit) {
    const page = await client.send(
      new QueryCommand({
        ...query,
        ConsistentRead: true,
        ExclusiveStartKey: start,
        Limit: Number.isFinite(limit) ? limit - items.length : undefined,
      }),
    );
    items.push(...(page.Items ?? []));
    start = page.LastEvaluatedKey;
    if (!start) break;
  }
  return items;
}
