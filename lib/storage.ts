import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import {
  AttributeType,
  BillingMode,
  StreamViewType,
  Table,
  type Attribute,
  type TableProps,
} from 'aws-cdk-lib/aws-dynamodb';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { FilterCriteria, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DynamoEventSource, S3OnFailureDestination } from 'aws-cdk-lib/aws-lambda-event-sources';
import { BlockPublicAccess, Bucket, BucketEncryption, type BucketProps } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { BLOBS_PREFIX, SANDBOX_PREFIX, VARIABLES } from '../shared/aws/environment.js';
import { LEDGER_KEYS, RECORD_KEYS, type TableKeys } from '../shared/aws/tables.js';
import type { MusterFunction } from './muster-function.js';

/** Data outlives its stack, but a first deployment that fails leaves nothing behind. */
const KEEP = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;

const PRIVATE_BUCKET: BucketProps = {
  blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
  encryption: BucketEncryption.S3_MANAGED,
  enforceSSL: true,
  removalPolicy: KEEP,
};

function tableWith({ partition, sort }: TableKeys): TableProps {
  const attribute = ({ name, type }: TableKeys['sort']): Attribute => ({
    name,
    type: type === 'N' ? AttributeType.NUMBER : AttributeType.STRING,
  });
  return {
    partitionKey: attribute(partition),
    sortKey: attribute(sort),
    billingMode: BillingMode.PAY_PER_REQUEST,
    pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
    removalPolicy: KEEP,
  };
}

function allow({ lambda }: MusterFunction, actions: string[], resource: string): void {
  lambda.addToRolePolicy(new PolicyStatement({ actions, resources: [resource] }));
}

/** Everything that holds data. Each grant also tells the function where to find what it was granted. */
export class Storage extends Construct {
  readonly #ledger = new Table(this, 'Ledger', {
    ...tableWith(LEDGER_KEYS),
    stream: StreamViewType.NEW_IMAGE,
  });
  readonly #records = new Table(this, 'Records', tableWith(RECORD_KEYS));

  readonly bucket: Bucket = new Bucket(this, 'Bucket', {
    ...PRIVATE_BUCKET,
    versioned: true,
    lifecycleRules: [
      { noncurrentVersionExpiration: Duration.days(30), expiredObjectDeleteMarker: true },
      { prefix: SANDBOX_PREFIX, expiration: Duration.days(1), noncurrentVersionExpiration: Duration.days(1) },
    ],
  });

  /** Apart from the data, because Lambda asks for the right to write anywhere in it. */
  readonly #unrelayed = new Bucket(this, 'Unrelayed', {
    ...PRIVATE_BUCKET,
    lifecycleRules: [{ expiration: Duration.days(30) }],
  });

  grantLedgerRead(grantee: MusterFunction): void {
    grantee.addEnvironment(VARIABLES.ledgerTable, this.#ledger.tableName);
    allow(grantee, ['dynamodb:Query'], this.#ledger.tableArn);
  }

  /** PutItem can overwrite, so it is the adapter's condition that keeps the ledger append-only. */
  grantLedgerAppend(grantee: MusterFunction): void {
    grantee.addEnvironment(VARIABLES.ledgerTable, this.#ledger.tableName);
    allow(grantee, ['dynamodb:PutItem'], this.#ledger.tableArn);
  }

  grantRecords(grantee: MusterFunction): void {
    grantee.addEnvironment(VARIABLES.recordsTable, this.#records.tableName);
    const actions = ['GetItem', 'Query', 'PutItem', 'UpdateItem', 'DeleteItem'];
    allow(
      grantee,
      actions.map((action) => `dynamodb:${action}`),
      this.#records.tableArn,
    );
  }

  grantBlobs(grantee: MusterFunction): void {
    this.#grantObjects(grantee, BLOBS_PREFIX);
  }

  /** For a caller of the sandbox, which stores the files and signs the URL that fetches them. */
  grantSandboxFiles(grantee: MusterFunction): void {
    this.#grantObjects(grantee, SANDBOX_PREFIX);
  }

  streamLedgerTo(relay: MusterFunction): void {
    relay.lambda.addEventSource(
      new DynamoEventSource(this.#ledger, {
        // LATEST can miss what is written while the mapping is being created.
        startingPosition: StartingPosition.TRIM_HORIZON,
        filters: [FilterCriteria.filter({ eventName: ['INSERT'] })],
        batchSize: 50,
        // Unbounded, a poison entry would block its shard for a day. The sweeper makes up for one set aside.
        retryAttempts: 10,
        bisectBatchOnError: true,
        onFailure: new S3OnFailureDestination(this.#unrelayed),
      }),
    );
  }

  #grantObjects(grantee: MusterFunction, prefix: string): void {
    grantee.addEnvironment(VARIABLES.bucket, this.bucket.bucketName);
    allow(grantee, ['s3:GetObject', 's3:PutObject'], this.bucket.arnForObjects(`${prefix}*`));
    // Without this, S3 answers 403 rather than 404 for a key that is missing.
    allow(grantee, ['s3:ListBucket'], this.bucket.bucketArn);
  }
}
