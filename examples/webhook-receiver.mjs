// Run it with the secret that `muster webhooks add` printed: WEBHOOK_SECRET=whsec_... node webhook-receiver.mjs
import console from 'node:console';
import { createServer } from 'node:http';
import process from 'node:process';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

const verifier = new Webhook(process.env.WEBHOOK_SECRET);
// An event can arrive twice. A real service keeps these ids in its database.
const seen = new Set();

const server = createServer(async (request, response) => {
  let event;
  try {
    // The signature is of the body's very bytes, so verify it before parsing.
    event = verifier.verify(await text(request), request.headers);
  } catch {
    return response.writeHead(401).end();
  }
  const id = request.headers['webhook-id'];
  if (!seen.has(id)) console.log(event.type, event.data.task_id ?? '');
  seen.add(id);
  response.writeHead(204).end();
});

server.listen(Number(process.env.PORT ?? 8080), '127.0.0.1', () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
