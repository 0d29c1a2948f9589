// eslint-disable-next-line no-restricted-imports -- A service in AWS can be reached from either deployment, and is no port.
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { Sha256 } from '@smithy/core/checksum';
import { SignatureV4 } from '@smithy/signature-v4';
import { messageOf } from '../../errors.js';
import { AdapterError } from '../errors.js';
import type { Auth } from '../integration.js';
import type { AuthContext } from './auth.js';
import type { Call } from './send.js';

/** It keeps the credentials of the function's role, or locally of the user, and renews them before they expire. */
const deploymentCredentials = defaultProvider();

export function signerFor(
  { service, region, access_key_id, secret_access_key }: Extract<Auth, { type: 'sigv4' }>,
  { secret, conceal, clock }: AuthContext,
): (call: Call) => Promise<void> {
  const credentials =
    access_key_id && secret_access_key
      ? { accessKeyId: secret(access_key_id), secretAccessKey: secret(secret_access_key) }
      : deploymentCredentials;
  // S3 alone signs a path as it is sent.
  const signer = new SignatureV4({
    service,
    region,
    credentials,
    sha256: Sha256,
    uriEscapePath: service !== 's3',
  });

  return async ({ method, url, headers, body }) => {
    const { protocol, hostname, host, pathname: path, searchParams } = url;
    const query = Object.fromEntries(
      [...searchParams.keys()].map((name) => [name, searchParams.getAll(name)]),
    );
    // An SDK may have set a placeholder there.
    headers.delete('authorization');
    const request = {
      method,
      protocol,
      hostname,
      path,
      query,
      headers: { ...Object.fromEntries(headers), host },
      body,
    };
    const signed = await signer
      .sign(request, { signingDate: new Date(clock.now()) })
      .catch((error: unknown) => {
        throw new AdapterError(`There are no AWS credentials to sign with (${messageOf(error)}).`, {
          remedy: 'Sign in to AWS, or name access_key_id and secret_access_key.',
        });
      });
    const { host: signedHost, ...added } = signed.headers;
    conceal(added['x-amz-security-token'] ?? '');
    for (const [name, value] of Object.entries(added)) headers.set(name, value);
  };
}
