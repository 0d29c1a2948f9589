import { RemovalPolicy, Token } from 'aws-cdk-lib';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { z } from 'zod';
import { imageSchema } from '../shared/domain/environment.js';
import { problemsOf, type Problem } from '../shared/errors.js';
import type { InstallerNetwork } from './installer.js';

export interface ApiThrottle {
  /** Requests a second, sustained. */
  readonly rateLimit: number;
  /** Requests at once. */
  readonly burstLimit: number;
}

export interface Pollers {
  /** How many are always ready, and billed, for each queue: 2 to 200. */
  readonly min: number;
  /** Up to 2,000. Each keeps ten functions busy. */
  readonly max: number;
}

export type TracedFunctions = 'agents' | 'all' | 'none';

export interface MusterProps {
  /**
   * Variables as in `.env`. A model key here only helps to choose the models: its value is never deployed.
   * @default - every role runs on OpenAI's default model
   */
  readonly settings?: Readonly<Record<string, string | undefined>> | undefined;
  /**
   * How many executions may run at once, in all projects together.
   * @default - `MUSTER_MAX_RUNNING` in `settings`, or else what the account's Lambda concurrency can carry
   */
  readonly maxRunning?: number | undefined;
  /**
   * API Gateway's limit on all callers together, with or without a key.
   * @default - 500 requests a second, in bursts of 1,000
   */
  readonly apiThrottle?: ApiThrottle | undefined;
  /**
   * Provisioned pollers for the agents' queues and the reports queue, which are billed by the hour.
   * @default - Lambda's own, which run at most 1,250 functions at once for each queue
   */
  readonly pollers?: Pollers | undefined;
  /**
   * An address to subscribe to the alarms. Its owner must confirm the mail that SNS sends.
   * @default - nobody is subscribed
   */
  readonly alarmEmail?: string | undefined;
  /**
   * Where alarms go. Its policy, and its key's if it has one, must let CloudWatch publish.
   * @default - a new topic
   */
  readonly alarmTopic?: ITopic | undefined;
  /**
   * The dollars of model fees in one hour that raise an alarm. It stops nothing: budgets do that.
   * @default 25
   */
  readonly spendAlarmUsd?: number | undefined;
  /** @default RetentionDays.ONE_MONTH */
  readonly logRetention?: RetentionDays | undefined;
  /**
   * What becomes of the tables and buckets when they leave the stack. With `DESTROY`, the buckets are emptied first.
   * @default RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE - kept, unless the first deployment fails
   */
  readonly removalPolicy?: RemovalPolicy | undefined;
  /**
   * Which functions send traces to X-Ray. The sandbox never does.
   * @default 'agents'
   */
  readonly tracing?: TracedFunctions | undefined;
  /**
   * A VPC for the installer to join, so that it can reach a registry there.
   * @default - it reaches the internet from outside any VPC
   */
  readonly installerNetwork?: InstallerNetwork | undefined;
  /**
   * The images that a task's `environment.image` may name. Each must be an arm64 image built on
   * `public.ecr.aws/lambda/nodejs:24`. Deploying them needs Docker.
   * @default - none
   */
  readonly sandboxImages?: readonly string[] | undefined;
  /**
   * The paths of your own adapters' modules, which are bundled into the publisher's function. That needs esbuild.
   * @default - those of `MUSTER_ADAPTERS` in `settings`
   */
  readonly adapters?: readonly string[] | undefined;
}

function wholeNumber(most: number, least = 1): z.ZodInt {
  const error = `give a whole number from ${least} to ${most}`;
  return z.int({ error }).min(least, error).max(most, error);
}

const { DESTROY, RETAIN, RETAIN_ON_UPDATE_OR_DELETE } = RemovalPolicy;

/** JavaScript callers have no compiler, so the types are checked here too. */
const optionsSchema = z.object({
  maxRunning: wholeNumber(1_000_000).optional(),
  apiThrottle: z
    .object({ rateLimit: wholeNumber(1_000_000), burstLimit: wholeNumber(1_000_000) })
    .default({ rateLimit: 500, burstLimit: 1000 }),
  pollers: z
    .object({ min: wholeNumber(200, 2), max: wholeNumber(2_000, 2) })
    .refine(({ min, max }) => min <= max, 'give a max that is at least the min')
    .optional(),
  alarmEmail: z
    .string()
    .refine((text) => Token.isUnresolved(text) || z.email().safeParse(text).success, 'give an e-mail address')
    .optional(),
  spendAlarmUsd: z.number().positive('give a number of dollars above 0').default(25),
  logRetention: z.enum(RetentionDays, 'give one of RetentionDays').default(RetentionDays.ONE_MONTH),
  removalPolicy: z
    .enum(
      { DESTROY, RETAIN, RETAIN_ON_UPDATE_OR_DELETE },
      'give DESTROY, RETAIN or RETAIN_ON_UPDATE_OR_DELETE',
    )
    .default(RETAIN_ON_UPDATE_OR_DELETE),
  tracing: z.enum(['agents', 'all', 'none'], "give 'agents', 'all' or 'none'").default('agents'),
  sandboxImages: z.array(imageSchema).default([]),
  adapters: z.array(z.string().min(1), 'give a list of paths').optional(),
});

/** The plain props, with their defaults. */
export interface Options extends Pick<MusterProps, 'maxRunning' | 'pollers' | 'alarmEmail' | 'adapters'> {
  readonly apiThrottle: ApiThrottle;
  readonly spendAlarmUsd: number;
  readonly logRetention: RetentionDays;
  readonly removalPolicy: RemovalPolicy;
  readonly tracing: TracedFunctions;
  readonly sandboxImages: readonly string[];
}

export function readOptions(props: MusterProps): { options?: Options | undefined; problems: Problem[] } {
  const { data, error } = optionsSchema.safeParse(props);
  return { options: data, problems: error ? problemsOf(error) : [] };
}
