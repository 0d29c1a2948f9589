import { text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { listen } from '../../clients/user.js';
import { Sns } from './sns.js';

export const TOPIC = 'arn:aws:sns:us-east-1:000000000000:mail';

/** Points this process's SNS client at a stand-in on loopback, until the test ends. */
export async function aLocalSns(): Promise<Sns> {
  const sns = new Sns();
  const url = await listen(async (request, response) => {
    const { Action = '', ...input } = Object.fromEntries(new URLSearchParams(await text(request)));
    const { status, body } = sns.answer(Action, input);
    response.writeHead(status).end(body);
  });
  vi.stubEnv('AWS_ENDPOINT_URL_SNS', url);
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'test');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'test');
  vi.stubEnv('AWS_PROFILE', undefined);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  onTestFinished(() => void vi.unstubAllEnvs());
  return sns;
}
