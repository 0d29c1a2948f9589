/* eslint-disable @typescript-eslint/no-deprecated -- Hono 4 ships this adapter; it moves to @hono/aws-lambda with Hono 5. */
import { fileURLToPath } from 'node:url';
import { handle, type LambdaEvent } from 'hono/aws-lambda';
import { createApi } from '../../shared/api/app.js';
import type { Services } from '../../shared/api/route.js';
import { wakeCourierAt } from '../../shared/aws/courier-queue.js';
import { requiredVariable, VARIABLES } from '../../shared/aws/environment.js';
import { fromSecret } from '../../shared/aws/secrets.js';
import { systemClock } from '../../shared/ports/clock.js';
import { parseSettings } from '../../shared/settings.js';
import { createHandler, type Handler } from '../support/handler.js';
import { createTaskServices } from '../support/task-services.js';
import { withinLambdaLimit, type HttpResult } from './response-limit.js';

const settings = parseSettings(process.env);
const { maxRunning, rateLimit, allowHosts } = settings;
const services: Services = {
  ...createTaskServices(settings),
  courier: { allowHosts, sendsMail: true, wake: () => wakeCourierAt(0, systemClock) },
  diagnoseHost: async () => (await import('../../shared/aws/diagnostics.js')).diagnoseAws(maxRunning),
};

const consoleFolder = (): string => fileURLToPath(new URL('console', import.meta.url));

const currentApi = fromSecret(
  requiredVariable(VARIABLES.adminKeyArn),
  (adminKey) => handle(createApi({ ...services, consoleFolder, rateLimit, adminKey: adminKey.trim() })),
  services.ports,
);

export const handler: Handler<LambdaEvent, HttpResult> = createHandler(async (event) => {
  const serve = await currentApi();
  return withinLambdaLimit(await serve(event), String(event.headers?.['accept-encoding']));
});
