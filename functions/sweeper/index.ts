import { createAwsPorts } from '../../shared/aws/ports.js';
import { createSweeper } from '../../shared/core/sweeper.js';
import { createTaskStore } from '../../shared/core/task-store.js';
import { createHandler, type Handler } from '../support/handler.js';
import { logger } from '../support/telemetry.js';

const ports = createAwsPorts(logger);
const sweep = createSweeper(createTaskStore(ports), ports);

export const handler: Handler<unknown, void> = createHandler(() => sweep());
