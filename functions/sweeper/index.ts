import { noteAccountConcurrency } from '../../shared/aws/capacity.js';
import { createAwsPorts } from '../../shared/aws/ports.js';
import { allOf } from '../../shared/concurrency.js';
import { createSweeper } from '../../shared/core/sweeper.js';
import { TaskStore } from '../../shared/core/task-store.js';
import { messageOf } from '../../shared/errors.js';
import { announceDue } from '../../shared/triggers/timetable.js';
import { createHandler, type Handler } from '../support/handler.js';
import { logger } from '../support/telemetry.js';

const ports = createAwsPorts(logger);
const sweep = createSweeper(new TaskStore(ports), ports);

export const handler: Handler<unknown, void> = createHandler(async () => {
  // Recovery matters more, and the cap that was last noted goes on serving.
  await noteAccountConcurrency(ports).catch((error: unknown) =>
    logger.error("Could not read the account's concurrency", { error: messageOf(error) }),
  );
  await allOf([announceDue(ports), sweep()]);
});
