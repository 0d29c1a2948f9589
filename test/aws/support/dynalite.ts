import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CreateTableCommand, DynamoDBClient, waitUntilTableExists } from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { LEDGER_KEYS, RECORD_KEYS, type TableKeys } from '../../../shared/aws/tables.js';

export const LEDGER_TABLE = 'ledger';
export const RECORDS_TABLE = 'records';

export interface LoopbackServer {
  readonly endpoint: string;
  close(): Promise<void>;
}

export async function listenOnLoopback(server: Server): Promise<LoopbackServer> {
  // A busy process would send on a connection that the server is closing as idle, and not every call is retried.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}

/** DynamoDB in memory, with Muster's two tables. */
export async function startDynalite(): Promise<LoopbackServer> {
  const server = await listenOnLoopback(dynalite({ createTableMs: 0 }));
  const client = new DynamoDBClient({ endpoint: server.endpoint });
  await createTable(client, LEDGER_TABLE, LEDGER_KEYS);
  await createTable(client, RECORDS_TABLE, RECORD_KEYS);
  client.destroy();
  return server;
}

async function createTable(
  client: DynamoDBClient,
  TableName: string,
  { partition, sort }: TableKeys,
): Promise<void> {
  await client.send(
    new CreateTableCommand({
      TableName,
      BillingMode: 'PAY_PER_REQUEST',
      KeySchema: [
        { AttributeName: partition.name, KeyType: 'HASH' },
        { AttributeName: sort.name, KeyType: 'RANGE' },
      ],
      AttributeDefinitions: [partition, sort].map(({ name, type }) => ({
        AttributeName: name,
        AttributeType: type,
      })),
    }),
  );
  await waitUntilTableExists({ client, minDelay: 0.01, maxDelay: 0.1, maxWaitTime: 30 }, { TableName });
}
