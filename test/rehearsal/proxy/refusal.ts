import { jsonReply, type HttpReply } from '../loopback.js';

/** An error in the protocol of the service, so that the SDK throws it under this name. */
export function refusal(service: string, status: number, code: string, message: string): HttpReply {
  const error = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  if (service === 's3') return { status, body: error };
  if (service === 'cloudformation' || service === 'sns')
    return { status, body: `<ErrorResponse>${error}</ErrorResponse>` };
  return jsonReply(status, { __type: code, message }, { 'x-amzn-errortype': code });
}
