import { createAwsPorts } from '../../shared/aws/ports.js';
import { createSweeper } from '../../shared/core/sweeper.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { createHandler, type Handler } from '../support/handler.js';
import { logger } from '../support/telemetry.js';

const ports = createAwsPorts(logger);
const sweep = createSweeper(new TaskStore(ports), ports);

export const handler: Handler<unknown, void> = createHandler(() => sweep());
