import { createAgentHandler } from '../support/agent-handler.js';
import type { SqsHandler } from '../support/sqs-handler.js';

export const handler: SqsHandler = createAgentHandler();
