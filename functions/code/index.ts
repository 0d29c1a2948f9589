import { createAgentHandler } from '../support/agent-handler.js';
import { connectToSandbox } from '../support/sandbox-client.js';
import type { SqsHandler } from '../support/sqs-handler.js';

export const handler: SqsHandler = createAgentHandler({ sandbox: connectToSandbox() });
